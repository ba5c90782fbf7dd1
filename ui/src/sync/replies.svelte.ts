import { requestTimeout, type Message, type ReplyEvent, type ReplyStatus, type ToolCall } from '../lib/api';
import { furthest, isUnfinished } from './records';
import { fetchStatus } from './requests';
import { connectionCount } from './slots';

const topicPrefix = 'chat/tasks/';
/** After this much silence a reply's status is asked for, which tells a thinking model from a dead stream. */
const quietLimit = 1500;
/** One that waits for a person may be silent for days. */
const waitingQuietLimit = 8000;
/** A poll that went down a dead connection is soon given up, and the next one opens a new connection. */
const shortestPoll = 700;
/** Text that is painted this often looks smooth, and leaves a slow phone time for the keys being typed. */
const paintInterval = 45;

/** The text of a reply in flight. Stream and polls each offer the whole text so far, so mixing them doubles nothing. */
export class Reply {
  text = $state('');
  reasoning = $state('');
  notice = $state('');

  heardAt = Date.now();
  /** The last news was that it waits for a person. */
  waiting = false;
  #streamed?: { text: string; reasoning: string };
  #paintDue = false;

  receive(event: ReplyEvent) {
    if (event.type === 'snapshot') this.#streamed = { text: '', reasoning: '' };
    // Until a snapshot comes, events belong to an earlier subscription.
    if (!this.#streamed) return;
    this.heardAt = Date.now();
    this.waiting = false;
    if (event.type === 'notice') this.notice = event.detail ?? '';
    if (event.type !== 'snapshot' && event.type !== 'delta') return;
    this.#streamed.text += event.text ?? '';
    this.#streamed.reasoning += event.reasoning ?? '';
    this.notice = '';
    if (this.#paintDue) return;
    this.#paintDue = true;
    setTimeout(() => {
      this.#paintDue = false;
      this.#offer(this.#streamed!);
    }, paintInterval);
  }

  /** Takes a polled status, and tells whether it held anything that the stream has not brought. */
  receiveStatus(status: ReplyStatus): boolean {
    const { response: text = '', reasoning = '', notice = '' } = status;
    this.#offer({ text, reasoning });
    this.notice = notice;
    this.waiting = status.status === 'waiting';
    const streamed = (this.#streamed?.text.length ?? 0) + (this.#streamed?.reasoning.length ?? 0);
    return text.length + reasoning.length > streamed || !isUnfinished(status);
  }

  #offer({ text, reasoning }: { text: string; reasoning: string }) {
    // Text that turns out to have been a thought moves to the reasoning, and only then does the text get shorter.
    const hasMoved = reasoning.length > this.reasoning.length;
    this.text = hasMoved ? text : furthest(this.text, text);
    this.reasoning = furthest(this.reasoning, reasoning);
  }
}

interface Handlers {
  onTopicsChanged: () => void;
  /** `known` is as much of the final message as is known. */
  onEnd: (id: string, known: Partial<Message>) => void;
  onCalls: (id: string, calls: ToolCall[]) => void;
  /** The stream claims to be live, but has missed something. */
  onStall: () => void;
}

interface Followed {
  reply: Reply;
  readers: number;
  polling: boolean;
  pollTimeout: number;
}

/** The replies on screen. */
export class Replies {
  readonly #followed = new Map<string, Followed>();
  readonly #handlers: Handlers;

  constructor(handlers: Handlers) {
    this.#handlers = handlers;
  }

  get topics(): string[] {
    return [...this.#followed.keys()].map((id) => topicPrefix + id);
  }

  /** Pair each call with `unfollow`. */
  follow(id: string): Reply {
    const entry = this.#followed.get(id) ?? {
      reply: new Reply(),
      readers: 0,
      polling: false,
      pollTimeout: shortestPoll,
    };
    this.#followed.set(id, entry);
    if (++entry.readers === 1) this.#handlers.onTopicsChanged();
    return entry.reply;
  }

  unfollow(id: string) {
    if (--this.#followed.get(id)!.readers > 0) return;
    this.#followed.delete(id);
    this.#handlers.onTopicsChanged();
  }

  receive(topic: string, event: ReplyEvent) {
    const id = topic.slice(topicPrefix.length);
    this.#followed.get(id)?.reply.receive(event);
    if (event.type === 'tool') this.#handlers.onCalls(id, [event.call]);
    if (event.type === 'done') this.#handlers.onEnd(id, event.message ?? {});
  }

  /** Asks for every reply that the stream is not bringing. */
  poll(live: boolean) {
    for (const [id, entry] of this.#followed) {
      const { heardAt, waiting } = entry.reply;
      const isQuiet = Date.now() - heardAt > (waiting ? waitingQuietLimit : quietLimit);
      if (!entry.polling && (!live || isQuiet)) this.#ask(id, entry, live);
    }
  }

  /**
   * While the page stood still, any of the browser's connections may have died, and each dead one would cost a poll.
   * So this asks down all of them at once. If none answers, the timeout has closed them, and it asks down a new one.
   */
  pollAfterPause(live: boolean) {
    for (const [id, entry] of this.#followed) {
      this.#ask(id, entry, live, async (timeout) => {
        const copies = Array.from({ length: connectionCount }, () => fetchStatus(id, shortestPoll));
        return Promise.any(copies).catch(() => fetchStatus(id, timeout));
      });
    }
  }

  async #ask(
    id: string,
    entry: Followed,
    live: boolean,
    request = (timeout: number) => fetchStatus(id, timeout),
  ) {
    const { reply } = entry;
    const [askedAt, heardAt] = [Date.now(), reply.heardAt];
    entry.polling = true;
    const answer = await request(entry.pollTimeout).catch(() => undefined);
    entry.polling = false;
    // On a slow link the timeout grows until answers fit into it.
    const took = Date.now() - askedAt;
    entry.pollTimeout = Math.min(requestTimeout, Math.max(shortestPoll, Math.round(took * 1.4)));
    if (answer?.toolCalls) this.#handlers.onCalls(id, answer.toolCalls);
    // The stream may have brought later news meanwhile, but nothing is later than the end.
    if (!answer || (reply.heardAt !== heardAt && isUnfinished(answer))) return;
    const isStreamSilent = reply.heardAt === heardAt;

    reply.heardAt = Date.now();
    if (reply.receiveStatus(answer) && live && isStreamSilent) this.#handlers.onStall();
    if (isUnfinished(answer)) return;
    const { status, response: content = '', reasoning = '', error = '' } = answer;
    this.#handlers.onEnd(id, status === 'unknown' ? {} : { status, content, reasoning, error });
  }
}
