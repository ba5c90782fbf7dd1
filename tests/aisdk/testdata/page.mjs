// A page on the real AI SDK, without React. It runs one command for each line of its input,
// and prints its state when the SDK has come to rest.
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const { API, TOKEN, PACKAGE_JSON, AI = 'ai' } = process.env;
const ai = await import(pathToFileURL(createRequire(PACKAGE_JSON).resolve(AI)));
const headers = { Authorization: TOKEN };

const state = {
  status: 'ready',
  messages: [],
  pushMessage: (message) => state.messages.push(structuredClone(message)),
  popMessage: () => state.messages.pop(),
  replaceMessage: (i, message) => (state.messages[i] = structuredClone(message)),
  snapshot: structuredClone,
};
const chat = new ai.AbstractChat({
  id: 'chat',
  state,
  transport: new ai.DefaultChatTransport({ api: API, headers }),
  sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithApprovalResponses,
});

const commands = {
  send: ({ text, files }) => chat.sendMessage({ text, files }),
  resume: () => chat.resumeStream(),
  answer: (response) => chat.addToolApprovalResponse(response),
  async load() {
    const response = await fetch(`${API}/chat/messages`, { headers });
    state.messages = await ai.validateUIMessages({ messages: await response.json() });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { command, ...argument } = JSON.parse(line);
  await commands[command](argument);
  do await setTimeout(20);
  while (state.status === 'submitted' || state.status === 'streaming');
  console.log(JSON.stringify({ status: state.status, error: state.error?.message, messages: state.messages }));
}
