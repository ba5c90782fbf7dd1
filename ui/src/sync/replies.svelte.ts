import { requestTimeout, type Message, type ReplyEvent, type ReplyStatus } from '../lib/api';
import { furthest, isUnfinished } from './records';
import { fetchStatus } from './requests';

const topicPrefix = 'chat/tasks/';
/** After this much silence a reply's status is asked for, which tells a thinking model from a dead stream. */
const quietLimit = 1500;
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
  #streamed?: { text: string; reasoning: string };
  #paintDue = false;

  receive(event: ReplyEvent) {
    if (event.type === 'snapshot') this.#streamed = { text: '', reasoning: '' };
    // Until a snapshot comes, events belong to an earlier subscription.
    if (!this.#streamed) return;
    this.heardAt = Date.now();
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
    const streamed = (this.#streamed?.text.length ?? 0) + (this.#streamed?.reasoning.length ?? 0);
    return text.length + reasoning.length > streamed || !isUnfinished(status);
  }

  #offer({ text, reasoning }: { text: string; reasoning: string }) {
    this.text = furthest(this.text, text);
    this.reasoning = furthest(this.reasoning, reasoning);
  }
}

interface Handlers {
  onTopicsChanged: () => void;
  /** `known` is as much of the final message as is known. */
  onEnd: (id: string, known: Partial<Message>) => void;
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
    if (event.type === 'done') this.#handlers.onEnd(id, event.message ?? {});
  }

  /** Asks for every reply that the stream is not bringing. */
  poll(live: boolean) {
    for (const [id, entry] of this.#followed) {
      if (!entry.polling && (!live || Date.now() - entry.reply.heardAt > quietLimit))
        this.#ask(id, entry, live);
    }
  }

  async #ask(id: string, entry: Followed, live: boolean) {
    const { reply } = entry;
    const [askedAt, heardAt] = [Date.now(), reply.heardAt];
    entry.polling = true;
    const answer = await fetchStatus(id, entry.pollTimeout).catch(() => undefined);
    entry.polling = false;
    // On a slow link the timeout grows until answers fit into it.
    const took = Date.now() - askedAt;
    entry.pollTimeout = Math.min(requestTimeout, Math.max(shortestPoll, Math.round(took * 1.4)));
    if (!answer || reply.heardAt !== heardAt) return;

    reply.heardAt = Date.now();
    if (reply.receiveStatus(answer) && live) this.#handlers.onStall();
    if (isUnfinished(answer)) return;
    const { status, response: content = '', reasoning = '', error = '' } = answer;
    this.#handlers.onEnd(id, status === 'unknown' ? {} : { status, content, reasoning, error });
  }
}
