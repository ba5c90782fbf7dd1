import { pb } from '../lib/api';
import { withBase } from '../lib/base';
import { coalesce } from './coalesce';

export interface LinkHandlers {
  topics: () => string[];
  onEvent: (topic: string, event: unknown) => void;
  /** The first event has arrived, so from here on none is missed. */
  onLive: () => void;
}

/**
 * One realtime connection, used until it closes. The SDK's own client cannot stand in: it cannot be closed
 * while a buffering proxy holds back the greeting, and it reconnects on its own schedule.
 */
export class Link {
  state: 'connecting' | 'live' | 'closed' = 'connecting';
  heardAt = Date.now();

  readonly #source = new EventSource(withBase('/api/realtime'));
  readonly #handlers: LinkHandlers;
  #clientId = '';

  constructor(handlers: LinkHandlers) {
    this.#handlers = handlers;
    this.#source.onerror = () => this.close();
    this.#source.addEventListener('PB_CONNECT', (event) => {
      this.#clientId = event.lastEventId;
      this.subscribe();
    });
  }

  /** Tells the server the current topics. */
  subscribe() {
    this.#submit().catch(() => this.close());
  }

  close() {
    this.state = 'closed';
    this.#source.close();
  }

  readonly #submit = coalesce(async () => {
    if (!this.#clientId || this.state === 'closed') return;
    const subscriptions = this.#handlers.topics();
    for (const topic of subscriptions) this.#source.addEventListener(topic, this.#receive);
    await pb.send('/api/realtime', {
      method: 'POST',
      body: { clientId: this.#clientId, subscriptions },
    });
  });

  readonly #receive = (event: MessageEvent<string>) => {
    this.heardAt = Date.now();
    if (this.state === 'connecting') {
      this.state = 'live';
      this.#handlers.onLive();
    }
    this.#handlers.onEvent(event.type, JSON.parse(event.data));
  };
}
