import { useChat } from '@ai-sdk/react';
import {
  APICallError,
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type UIMessage,
} from 'ai';
import type PocketBase from 'pocketbase';
import { useEffect } from 'react';
import { ToolCall } from './ToolCall';

/** A broken connection is a TypeError, and a proxy answers for a server that is down. A failed reply is neither. */
const isOutage = (error?: Error) =>
  error instanceof TypeError ||
  (APICallError.isInstance(error) && [502, 503, 504].includes(error.statusCode ?? 0));

const isUnfinished = ({ metadata }: UIMessage) =>
  ['queued', 'running'].includes((metadata as { status?: string } | undefined)?.status ?? '');

export function Chat({ pb, id, history }: { pb: PocketBase; id: string; history: UIMessage[] }) {
  const path = `/api/ai-sdk/${encodeURIComponent(id)}`;
  const chat = useChat({
    id,
    messages: history,
    resume: true,
    transport: new DefaultChatTransport({
      api: pb.buildURL('/api/ai-sdk'),
      headers: () => ({ Authorization: pb.authStore.token }),
    }),
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    // Only the last reply is resumed. One that it waited for was loaded as far as it had come.
    onFinish: ({ messages, isDisconnect }) => {
      if (isDisconnect || !messages.some(isUnfinished)) return;
      pb.send<UIMessage[]>(`${path}/messages`, {}).then(setMessages, console.error);
    },
  });
  const { messages, setMessages, status, error, sendMessage, regenerate, resumeStream } = chat;

  // The SDK does not reconnect by itself.
  useEffect(() => {
    if (!isOutage(error)) return;
    const timer = setInterval(resumeStream, 1000);
    return () => clearInterval(timer);
  }, [error, resumeStream]);

  // The SDK's own stop() only hangs up, and the reply would go on.
  const stop = async () => {
    await pb.send(`${path}/stop`, { method: 'POST' });
    if (status === 'ready') await resumeStream(); // a reply that waited for approval has no open stream
  };

  const edit = (messageId: string) => {
    const text = prompt('Change the message to');
    if (text) void sendMessage({ text, messageId });
  };

  const asking = messages
    .at(-1)
    ?.parts.some((part) => 'state' in part && part.state === 'approval-requested');
  const busy = status === 'submitted' || status === 'streaming' || asking;
  return (
    <>
      {messages.map((message) => (
        <article key={message.id} className={message.role}>
          {message.parts.map((part, i) => (
            <div key={i} className={part.type}>
              {'text' in part && part.text}
              {part.type === 'dynamic-tool' && <ToolCall part={part} answer={chat.addToolApprovalResponse} />}
              {part.type === 'source-url' && `[${part.sourceId}] ${part.url}`}
              {part.type === 'source-document' && `[${part.sourceId}] ${part.title}`}
            </div>
          ))}
          {message.role === 'user' && !busy && <button onClick={() => edit(message.id)}>Edit</button>}
        </article>
      ))}
      {error && <p role="alert">{error.message}</p>}
      <form action={(form) => void sendMessage({ text: String(form.get('text')) })}>
        <input name="text" placeholder="Message" required />
        <button disabled={busy}>Send</button>
        <button type="button" onClick={busy ? stop : () => regenerate()} disabled={messages.length === 0}>
          {busy ? 'Stop' : 'Regenerate'}
        </button>
      </form>
    </>
  );
}
