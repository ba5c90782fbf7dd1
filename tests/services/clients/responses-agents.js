import { env } from 'node:process';
import {
  Agent,
  hostedMcpTool,
  run,
  setDefaultOpenAIClient,
  setTracingDisabled,
  tool,
  user,
} from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';

setTracingDisabled(true); // traces go to OpenAI's own servers
// The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
const client = new OpenAI({ maxRetries: 10 });
setDefaultOpenAIClient(client);
const agent = (options) => new Agent({ name: 'Helper', model: env.MODEL, ...options });
console.log('ready');

console.log('plain:', (await run(agent(), 'Plain')).finalOutput);

let id;
let text = '';
try {
  for await (const { data } of await run(agent(), 'Stream', { stream: true })) {
    id ??= data?.event?.response?.id;
    if (data?.type !== 'output_text_delta') continue;
    text += data.delta;
    if (text === 'five six') console.log('streaming:', text);
  }
} catch {
  console.log('cut');
}
console.log('recovered:', (await client.responses.stream({ response_id: id }).finalResponse()).output_text);

const weather = tool({
  name: 'weather',
  description: "Tells a city's weather",
  parameters: z.object({ city: z.string() }),
  execute: ({ city }) => `Snow in ${city}`,
});
console.log('tools:', (await run(agent({ tools: [weather] }), 'Weather')).finalOutput);

const saver = agent({ tools: [hostedMcpTool({ serverLabel: 'lab', requireApproval: 'always' })] });
const asking = await run(saver, 'Save');
for (const request of asking.interruptions) asking.state.approve(request);
const approved = await run(saver, asking.state);
console.log('approved:', approved.finalOutput);
console.log('next:', (await run(saver, [...approved.history, user('Thanks')])).finalOutput);

console.log(
  'structured:',
  (await run(agent({ outputType: z.object({ sum: z.number() }) }), 'Sum')).finalOutput.sum,
);
