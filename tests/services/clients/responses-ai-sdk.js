import { env } from 'node:process';
import { openai } from '@ai-sdk/openai';
import { generateText, Output, stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';

const model = openai(env.MODEL);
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
const again = streamText(ask('Stream'));
if ((await again.reasoningText) === 'Go on counting.') console.log('recovered:', await again.text);

const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => `Snow in ${city}`,
});
const run = streamText({ model, prompt: 'Weather', tools: { weather }, stopWhen: stepCountIs(3) });
console.log('tools:', await run.text);

// The SDK sends earlier replies back as references to their items.
const messages = [{ role: 'user', content: 'Save' }];
const asking = await generateText({ model, messages });
const { approvalId } = asking.content.find((part) => part.type === 'tool-approval-request');
const approval = { type: 'tool-approval-response', approvalId, approved: true, providerExecuted: true };
messages.push(...asking.response.messages, { role: 'tool', content: [approval] });
const approved = streamText({ model, messages });
console.log('approved:', await approved.text);
messages.push(...(await approved.response).messages, { role: 'user', content: 'Thanks' });
console.log('next:', (await generateText({ model, messages })).text);

const output = Output.object({ schema: z.object({ sum: z.number() }) });
console.log('structured:', (await generateText({ ...ask('Sum'), output })).output.sum);
