import {
  statusOf,
  type ChangeEvent,
  type Session,
  type ToolCall,
  type Transcript,
  type TranscriptItem,
} from '../lib/api';
import { SinglePress } from '../lib/doublePress.svelte';
import { joinTail, versionLeft, type Span } from './branch';
import { coalesce } from './coalesce';
import type { ChatNotes } from './messageNotes';
import { isUnfinished, newest } from './records';
import { fetchBranchEnd, fetchTranscript, ignoreMissing, type TranscriptQuery } from './requests';
import { mergeCalls } from './toolCalls';

const tailSize = 8;
const pageSize = 50;
const empty: Span = { items: [], nextCursor: '', newerCursor: '' };

export interface ConversationOptions {
  /** Opens at this message, on whichever branch it is. */
  around?: string;
  /** For admins: include tool and system messages. */
  tools?: boolean;
}

/** A message that the reader has gone to. */
export interface Spot {
  message: string;
  /** It is marked, and named in the page's address. */
  linked: boolean;
  /** If the arrows between versions led here: how far down the screen they are to stay. */
  arrowsTop?: number;
  /** A later message, which tells the sub-branch to show below it. */
  through?: string;
}

/**
 * The part of one chat that is on screen. Only the server works out branches and order: an event is taken as a
 * sign to read the chat's tail again.
 */
export class Conversation {
  readonly id: string;
  readonly notes: ChatNotes;
  /** Regenerate, Retry and Continue share it, since a new reply's buttons take the place of the old one's. */
  readonly replyingAgain = new SinglePress();
  session = $state.raw<Session>();
  state = $state<'loading' | 'ready' | 'missing' | 'unreachable'>('loading');
  /** Showing the past or another branch, where new turns do not appear. */
  detached = $state(false);
  /** Unset at the chat's end. */
  spot = $state.raw<Spot>();
  /** The two versions of a reply that are shown side by side. */
  compared = $state.raw<[string, string]>();
  /** The last read failed, so it is due again. */
  stale = false;

  #span = $state.raw(empty);
  #fromServer = false;
  #switching = false;
  /** Messages sent while detached, oldest first, which the view goes on to once the server has them. */
  #expected: string[] = [];
  /** Counts local changes, which a read that began earlier must not undo. */
  #version = 0;
  readonly #tools?: boolean;
  readonly #onLoad: (transcript: Transcript) => void;

  constructor(
    id: string,
    options: ConversationOptions,
    notes: ChatNotes,
    onLoad: (transcript: Transcript) => void,
  ) {
    this.id = id;
    this.notes = notes;
    this.#tools = options.tools;
    if (options.around) this.spot = { message: options.around, linked: true };
    this.#onLoad = onLoad;
  }

  readonly items = $derived(this.#span.items);
  readonly hasOlder = $derived(!!this.#span.nextCursor);
  readonly hasNewer = $derived(!!this.#span.newerCursor);
  readonly running = $derived(this.items.find(isUnfinished));

  /** Shows a copy kept in the browser until the server answers. */
  showCached(transcript: Transcript) {
    if (this.#fromServer || this.state === 'missing') return;
    this.session = transcript.session;
    this.#span = transcript;
    this.state = 'ready';
  }

  show(page: Transcript, span: Span = page) {
    const left = versionLeft(this.items, span.items);
    if (left) this.notes.subBranches.set(left, this.items.at(-1)?.id);
    this.session = newest(this.session, page.session);
    this.#span = span;
    this.#fromServer = true;
    this.state = 'ready';
    if (span.items.at(-1)?.id === page.session.head) this.detached = false;
    if (!this.detached) this.#onLoad(page);
  }

  apply(change: ChangeEvent) {
    if (!('record' in change)) return;
    const { id } = change.record;
    if (change.action === 'delete') {
      if (id === this.id) this.#vanish();
      else if (this.items.some((item) => item.id === id)) this.#reload();
    } else if (change.collection === 'sessions') {
      if (id !== this.id) return;
      this.session = newest(this.session, change.record);
      if (!this.#switching && this.session.head !== (this.items.at(-1)?.id ?? '')) this.invalidate();
    } else if (change.record.session === this.id) {
      if (change.collection === 'messages') this.patch(id, change.record);
      this.invalidate();
    }
  }

  /** Ends a reply on screen with what is known of its message, and reads the rest. */
  settle(id: string, known: Partial<TranscriptItem>) {
    if (!this.items.some((item) => item.id === id)) return;
    this.patch(id, known);
    this.invalidate();
  }

  /** Takes news of a reply's tool calls. */
  updateCalls(id: string, offered: ToolCall[]) {
    const held = this.items.find((item) => item.id === id)?.toolCalls ?? [];
    const toolCalls = mergeCalls(held, offered);
    if (toolCalls !== held) this.patch(id, { toolCalls });
  }

  patch(id: string, fields: Partial<TranscriptItem>) {
    if (!this.items.some((item) => item.id === id)) return;
    this.#version++;
    const items = this.items.map((item) => (item.id === id ? { ...item, ...fields } : item));
    this.#span = { ...this.#span, items };
  }

  /** Reads the chat again in the background. */
  invalidate() {
    this.stale = false;
    this.refresh().catch(() => {
      this.stale = true;
      if (this.state === 'loading') this.state = 'unreachable';
    });
  }

  readonly refresh: () => Promise<void> = coalesce(async () => {
    try {
      await (this.#isAway ? this.#readAround() : this.#readTail());
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
      // A link can outlive its message while the chat lives on.
      if (this.#isAway) this.toLatest();
      else this.#vanish();
    }
  });

  /** Shows a message on its own branch. */
  goTo(spot: Spot) {
    this.spot = spot;
    this.#expected = [];
    this.#reload();
  }

  /** Stays on the branch in view until a message that is being sent on it has arrived. */
  expect(message: string) {
    if (this.#isAway) {
      this.#version++;
      this.#expected.push(message);
      this.detached = true;
    }
    this.spot = undefined;
  }

  /** The last message of the branch in view, which may lie beyond what has been loaded. */
  async branchEnd(): Promise<string | undefined> {
    const last = this.items.at(-1)?.id;
    return last && this.hasNewer ? fetchBranchEnd(this.id, last) : last;
  }

  /** Goes to a message once `moveHead` has made its branch the current one, without a detour to its end. */
  async switchTo(spot: Spot, moveHead: () => Promise<void>) {
    this.#switching = true;
    await moveHead().finally(() => (this.#switching = false));
    this.goTo(spot);
  }

  /** Goes to the end of the current branch. */
  toLatest() {
    const wasAway = this.#isAway;
    this.spot = undefined;
    this.#expected = [];
    this.detached = false;
    if (wasAway) this.#reload();
  }

  async loadOlder() {
    const before = this.#span.nextCursor;
    const { items, nextCursor } = await this.#fetch({ before });
    if (before !== this.#span.nextCursor) return;
    this.#span = { ...this.#span, items: [...items, ...this.items], nextCursor };
  }

  async loadNewer() {
    const after = this.#span.newerCursor;
    const page = await this.#fetch({ after });
    if (after !== this.#span.newerCursor) return;
    this.show(page, { ...page, items: [...this.items, ...page.items], nextCursor: this.#span.nextCursor });
  }

  /** Detached, or on the way to a spot. */
  get #isAway(): boolean {
    return this.detached || (!!this.spot && !this.#fromServer);
  }

  async #readTail() {
    const version = this.#version;
    let page = await this.#fetch({ limit: this.#fromServer ? tailSize : pageSize });
    if (this.#fromServer && !joinTail(this.#span, page)) page = await this.#fetch({ limit: pageSize });
    if (version !== this.#version) return this.invalidate();
    const span = (this.#fromServer && joinTail(this.#span, page)) || page;
    this.show({ ...span, session: page.session });
  }

  async #readAround() {
    const version = this.#version;
    const arrived = await this.#fetchExpected();
    const page = arrived || (await this.#fetchSpot());
    if (version !== this.#version) return this.invalidate();
    this.detached = true;
    this.#expected = this.#expected.filter((sent) => !page.items.some(({ id }) => id === sent));
    if (arrived || !this.#fromServer) return this.show(page);
    const items = this.items.map((item) => page.items.find(({ id }) => id === item.id) ?? item);
    this.show(page, { ...this.#span, items });
  }

  async #fetchExpected() {
    for (const around of this.#expected.toReversed()) {
      const page = await this.#fetch({ around }).catch(ignoreMissing);
      if (page) return page;
    }
  }

  async #fetchSpot() {
    const { message = this.items.at(-1)?.id, through } = this.spot ?? {};
    if (through) {
      const page = await this.#fetch({ around: through }).catch(ignoreMissing);
      if (page?.items.some(({ id }) => id === message)) return page;
    }
    return this.#fetch({ around: (this.#fromServer && this.running?.id) || message });
  }

  #fetch(query: TranscriptQuery) {
    return fetchTranscript(this.id, { ...query, tools: this.#tools });
  }

  #reload() {
    this.#version++;
    this.#fromServer = false;
    this.invalidate();
  }

  #vanish() {
    this.#version++;
    this.session = undefined;
    this.#span = empty;
    this.state = 'missing';
  }
}
