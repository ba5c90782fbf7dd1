import { newId } from '../lib/id';

/** What HTTP/1.1 gives a browser, to one host, for all its tabs. */
export const connectionCount = 6;
/** Half stay free for requests. */
export const slotCount = connectionCount / 2;

interface Claim {
  tab: string;
  /** 0 withdraws the tab's claim. */
  at: number;
}

/**
 * Decides whether this tab may hold a stream: the tabs used last do, and the others poll.
 * No tab depends on another, so one that freezes or crashes stalls nobody.
 */
export class Slots {
  readonly #channel = new BroadcastChannel('chatkeep.slots');
  readonly #tab = newId();
  readonly #others = new Map<string, number>();
  #claimedAt = 0;

  constructor(onChange: () => void) {
    this.#channel.onmessage = ({ data }: MessageEvent<Claim>) => {
      this.#others.set(data.tab, data.at);
      onChange();
    };
  }

  get held(): boolean {
    const mine = this.#claimedAt;
    const later = [...this.#others].filter(([tab, at]) => at > mine || (at === mine && tab > this.#tab));
    return mine > 0 && later.length < slotCount;
  }

  claim() {
    this.#announce(Math.max(Date.now(), ...this.#others.values()) + 1);
  }

  release() {
    this.#announce(0);
  }

  close() {
    this.release();
    this.#channel.close();
  }

  #announce(at: number) {
    this.#claimedAt = at;
    this.#channel.postMessage({ tab: this.#tab, at } satisfies Claim);
  }
}
