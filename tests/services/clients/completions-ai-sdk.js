import { env } from 'node:process';
import { openai } from '@ai-sdk/openai';
import { generateText, Output, stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';

const model = openai.chat(env.MODEL);
// The AI SDK does not mark its retries, so each call names itself.
const ask = (prompt) => ({ model, prompt, maxRetries: 6, headers: { 'Idempotency-Key': prompt } });
console.log('ready');

console.log('plain:', (await generateText(ask('Plain'))).text);

let text = '';
try {
  for await (const part of streamText({ ...ask('Stream'), onError() {} }).fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type !== 'text-delta') continue;
    text += part.text;
    if (text === 'five six') console.log('streaming:', text);
  }
} catch {
  console.log('cut');
}
console.log('recovered:', await streamText(ask('Stream')).text);

// Each step of a run is another request, and so cannot share a key.
const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => `Snow in ${city}`,
});
const run = streamText({ model, prompt: 'Weather', tools: { weather }, stopWhen: stepCountIs(3) });
console.log('tools:', await run.text);

const structured = await generateText({
  ...ask('Sum'),
  output: Output.object({ schema: z.object({ sum: z.number() }) }),
});
console.log('structured:', structured.output.sum);

await generateText({ ...ask('Odds'), providerOptions: { openai: { logprobs: true } } }).catch((error) =>
  console.log(`refused: ${error.statusCode} ${error.data.error.param}`),
);
