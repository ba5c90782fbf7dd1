import { t } from '../../../lib/i18n';

export interface Snippet {
  label: string;
  code: string;
}

// JavaScript and Python both read a JSON string.
const literal = (text: string) => JSON.stringify(text);
const shellWord = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function curl(address: string, key: string, body: object): string {
  return [
    `curl ${shellWord(address)}`,
    `-H ${shellWord(`Authorization: Bearer ${key}`)}`,
    `-H 'Content-Type: application/json'`,
    `-d ${shellWord(JSON.stringify(body))}`,
  ].join(' \\\n  ');
}

/** Programs that ask an agent for a reply. `server` has no slash at its end. */
export function replySnippets(server: string, key: string, slug: string): Snippet[] {
  const [address, secret, model] = [`${server}/v1`, key, slug].map(literal);
  const messages = [{ role: 'user', content: 'Hello' }];
  return [
    { label: 'curl', code: curl(`${server}/v1/chat/completions`, key, { model: slug, messages }) },
    {
      label: 'Python',
      code: `from openai import OpenAI

client = OpenAI(
    base_url=${address},
    api_key=${secret},
)
reply = client.responses.create(model=${model}, input="Hello")
print(reply.output_text)`,
    },
    {
      label: 'JavaScript',
      code: `import OpenAI from "openai";

const client = new OpenAI({
  baseURL: ${address},
  apiKey: ${secret},
});
const reply = await client.responses.create({ model: ${model}, input: "Hello" });
console.log(reply.output_text);`,
    },
  ];
}

export function visitorSnippet(server: string, key: string): Snippet {
  const visit = { externalId: 'customer-1', name: 'Ann' };
  return { label: t('A visitor’s login, with curl'), code: curl(`${server}/api/chat/visitors`, key, visit) };
}
