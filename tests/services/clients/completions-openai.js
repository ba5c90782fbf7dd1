import OpenAI from 'openai';
import { zodFunction, zodResponseFormat } from 'openai/helpers/zod';
import { z } from 'zod';

// The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
const client = new OpenAI({ maxRetries: 10 });
const { completions } = client.chat;
const model = (await client.models.list()).data[0].id;
const ask = (content) => ({ model, messages: [{ role: 'user', content }] });
const textOf = (completion) => completion.choices[0].message.content;
console.log('ready');

console.log('plain:', textOf(await completions.create(ask('Plain'))));

let id;
let text = '';
try {
  for await (const chunk of await completions.create({ ...ask('Stream'), stream: true })) {
    id = chunk.id;
    text += chunk.choices[0].delta.content ?? '';
    if (text === 'five six') console.log('streaming:', text);
  }
} catch {
  console.log('cut');
}
console.log('recovered:', textOf(await completions.retrieve(id)));

const weather = zodFunction({
  name: 'weather',
  parameters: z.object({ city: z.string() }),
  function: ({ city }) => `Snow in ${city}`,
});
console.log(
  'tools:',
  await completions.runTools({ ...ask('Weather'), tools: [weather], stream: true }).finalContent(),
);

const format = zodResponseFormat(z.object({ sum: z.number() }), 'sum');
const structured = await completions.parse({ ...ask('Sum'), response_format: format });
console.log('structured:', structured.choices[0].message.parsed.sum);

await completions
  .create({ ...ask('Odds'), logprobs: true })
  .catch((error) => console.log(`refused: ${error.status} ${error.param}`));
