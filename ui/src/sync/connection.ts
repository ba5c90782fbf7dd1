import { Link, type LinkHandlers } from './link';
import { Slots } from './slots';

const tickInterval = 1000;
/** Two and a half of the server's heartbeats. */
const silenceLimit = 25_000;
/** A tick this late means that the page was frozen or the device asleep. */
const sleepLimit = 4000;
/** One this late means a short freeze, or only a busy page. */
const pauseLimit = 1500;

interface Handlers extends LinkHandlers {
  /** Called every second, to poll for whatever the stream is not bringing. */
  onTick: (afterPause: boolean) => void;
  /** The page is back from a time in which anything may have happened. */
  onWake: () => void;
}

/** Keeps a working stream open while the tab is in view and has a slot. It trusts no stream that has gone quiet. */
export class Connection {
  readonly #handlers: Handlers;
  readonly #slots = new Slots(() => this.#reconcile());
  readonly #listeners = new AbortController();
  readonly #timer = setInterval(() => this.#tick(), tickInterval);
  #link?: Link;
  #tickedAt = Date.now();

  constructor(handlers: Handlers) {
    this.#handlers = handlers;
    const { signal } = this.#listeners;
    const wake = () => this.wake();
    for (const type of ['visibilitychange', 'resume']) document.addEventListener(type, wake, { signal });
    for (const type of ['online', 'offline']) addEventListener(type, wake, { signal });
    addEventListener('pageshow', (event) => event.persisted && wake(), { signal });
    addEventListener('pagehide', () => this.#leave(), { signal });
    addEventListener('focus', () => this.#claim(), { signal });
    this.#claim();
  }

  get live(): boolean {
    return this.#link?.state === 'live';
  }

  topicsChanged() {
    this.#link?.subscribe();
  }

  /** Starts over with a new stream. A hidden tab only lets go: frozen later, it could not give up its slot. */
  wake() {
    this.#tickedAt = Date.now();
    if (document.hidden) return this.#leave();
    this.#link?.close();
    this.#handlers.onWake();
    this.#claim();
  }

  close() {
    clearInterval(this.#timer);
    this.#listeners.abort();
    this.#link?.close();
    this.#slots.close();
  }

  #claim() {
    if (document.hidden) return;
    this.#slots.claim();
    this.#reconcile();
  }

  #leave() {
    this.#slots.release();
    this.#reconcile();
  }

  #reconcile() {
    if (!this.#slots.held) this.#link?.close();
    else if (!this.#link || this.#link.state === 'closed') this.#link = new Link(this.#handlers);
  }

  #tick() {
    const now = Date.now();
    const sinceLast = now - this.#tickedAt;
    if (sinceLast > sleepLimit) this.wake();
    this.#tickedAt = now;
    if (this.#link && now - this.#link.heardAt > silenceLimit) this.#link.close();
    this.#reconcile();
    this.#handlers.onTick(sinceLast > pauseLimit);
  }
}
