import { env } from 'node:process';
import OpenAI from 'openai';
import { zodResponsesFunction, zodTextFormat } from 'openai/helpers/zod';
import { z } from 'zod';

// The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
const { responses } = new OpenAI({ maxRetries: 10 });
const model = env.MODEL;
console.log('ready');

console.log('plain:', (await responses.create({ model, input: 'Plain' })).output_text);

let id;
let last;
let text = '';
const take = (event) => {
  id ??= event.response.id;
  last = event.sequence_number;
  if (event.type !== 'response.output_text.delta') return;
  text += event.delta;
  if (text === 'five six') console.log('streaming:', text);
};
try {
  for await (const event of responses.stream({ model, input: 'Stream', background: true })) take(event);
} catch {
  console.log('cut');
}
// This asks for all events again, and drops those up to the number by itself.
const resumed = responses.stream({ response_id: id, starting_after: last });
for await (const event of resumed) take(event);
if ((await resumed.finalResponse()).output_text === text) console.log('recovered:', text);

const tools = [zodResponsesFunction({ name: 'weather', parameters: z.object({ city: z.string() }) })];
const calling = await responses.stream({ model, input: 'Weather', tools }).finalResponse();
const call = calling.output.find((item) => item.type === 'function_call');
const result = {
  type: 'function_call_output',
  call_id: call.call_id,
  output: `Snow in ${call.parsed_arguments.city}`,
};
const history = [{ role: 'user', content: 'Weather' }, ...calling.output, result];
console.log('tools:', (await responses.create({ model, input: history, tools })).output_text);

const asking = await responses.stream({ model, input: 'Save' }).finalResponse();
const request = asking.output.find((item) => item.type === 'mcp_approval_request');
const input = [{ type: 'mcp_approval_response', approval_request_id: request.id, approve: true }];
const approved = await responses.stream({ model, input, previous_response_id: asking.id }).finalResponse();
console.log('approved:', approved.output_text);
const next = await responses.create({ model, input: 'Thanks', previous_response_id: approved.id });
console.log('next:', next.output_text);

const format = zodTextFormat(z.object({ sum: z.number() }), 'sum');
console.log(
  'structured:',
  (await responses.parse({ model, input: 'Sum', text: { format } })).output_parsed.sum,
);

const items = await Array.fromAsync(responses.inputItems.list(next.id, { limit: 2 }));
const spare = await responses.create({ model, input: 'Endless', background: true });
const { status } = await responses.cancel(spare.id);
await responses.delete(spare.id);
const gone = await responses.retrieve(spare.id).catch((error) => error.status);
console.log(`managed: ${items.length} ${status} ${gone}`);
