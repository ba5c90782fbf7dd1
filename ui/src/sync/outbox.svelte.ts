import { delMany, get, promisifyRequest, setMany, values, type UseStore } from 'idb-keyval';
import { errorMessage, fieldErrors, statusOf, type DateString } from '../lib/api';
import type { Attachment } from '../lib/attachments';
import { t } from '../lib/i18n';
import { coalesce } from './coalesce';

/**
 * Where a message belongs: right under a message or task (the chat's own id is its start), under the reply to a message
 * that had yet to be delivered, or at the end of a branch that was loaded only as far as this message.
 */
export interface Anchor {
  kind: 'under' | 'afterReplyTo' | 'atEndOf';
  id: string;
}

/** Each of these is safe to repeat, because the record's id is chosen here. */
export type Intent = { id: string; session: string } & (
  | { kind: 'start'; workspace: string; folder?: string; agent: string; quick: boolean; toolsOff?: boolean }
  | { kind: 'tools'; toolsOff: boolean }
  | { kind: 'send'; content: string; files: Attachment[]; anchor?: Anchor; agent?: string; replaces?: string }
  // `seenAt` and `unsent` are what the tab knew of the chat's use when it was closed.
  | { kind: 'delete'; notBefore: number; title?: string; seenAt?: DateString; unsent?: string[] }
);

export type Entry = Intent & {
  order: number;
  /** Counts the changes to it. */
  revision?: number;
  /** Why the last attempt failed. */
  problem?: string;
  /** The server said no, so only the user can have it tried again. */
  refused?: boolean;
  /** The field that the server refused, if it named one. */
  refusedField?: string;
};

type Start = Extract<Entry, { kind: 'start' }>;
export type Unsent = Extract<Entry, { kind: 'send' }>;
export type Deletion = Extract<Entry, { kind: 'delete' }>;
type Outcome = Pick<Entry, 'problem' | 'refused' | 'refusedField'>;

const untried: Outcome = { problem: '', refused: false, refusedField: '' };

function outcomeOf(entry: Entry, error: unknown): Outcome {
  if (entry.kind === 'delete' && statusOf(error) === 409)
    return { problem: t('It has been used since you closed it.'), refused: true };
  const [refusedField] = Object.keys(fieldErrors(error));
  // A used-up budget answers 429 too, but may last for weeks, after which nobody expects the message to go by itself.
  const refused = isRefusal(error) || refusedField === 'budget';
  return { problem: errorMessage(error), refused, refusedField };
}

function isRefusal(error: unknown): boolean {
  const status = statusOf(error);
  return status >= 400 && status < 500 && ![401, 408, 429].includes(status);
}

/**
 * Writes that must reach the server, kept in IndexedDB until they have. Any tab may deliver them,
 * each chat's in the order they were made.
 */
export class Outbox {
  entries = $state.raw<Entry[]>([]);

  /** Shown already, and on their way into the store. */
  #saving: Entry[] = [];
  readonly #store: UseStore;
  readonly #deliver: (entry: Entry) => Promise<void>;

  constructor(store: UseStore, deliver: (entry: Entry) => Promise<void>) {
    this.#store = store;
    this.#deliver = deliver;
  }

  /** Shows the intents at once, and resolves when they are safe, which is long before they are delivered. */
  async add(...intents: Intent[]) {
    let order = Math.max(Date.now(), this.entries.at(-1)?.order ?? 0);
    const entries = intents.map((intent) => ({ ...intent, order: ++order }));
    this.#saving.push(...entries);
    this.entries = [...this.entries, ...entries];
    try {
      await setMany(
        entries.map((entry) => [entry.id, entry]),
        this.#store,
      );
    } catch {
      // A browser with no room left must still be able to send.
      for (const entry of entries) await this.#deliver(entry);
    } finally {
      this.#saving = this.#saving.filter((entry) => !entries.includes(entry));
      this.flush();
    }
  }

  async remove(...ids: string[]) {
    await delMany(ids, this.#store);
    await this.#load();
  }

  /** Gives up a message, and with the last one the chat that was to be started for it. */
  async discard({ id, session, anchor }: Unsent) {
    const followers = this.unsent(session).filter((entry) => entry.anchor?.id === id);
    for (const follower of followers) await this.#change(follower.id, { anchor });
    await this.remove(id);
    const start = this.start(session);
    if (start && !start.quick && !this.unsent(session).length) await this.remove(start.id);
    this.flush();
  }

  /** Drops all that was waiting for a chat that the user has deleted. */
  forget(session: string) {
    return this.remove(...this.entries.filter((entry) => entry.session === session).map(({ id }) => id));
  }

  /** Has a refused message tried again, and with it the start of its chat. */
  async retry({ id, session }: Unsent, changes: Pick<Unsent, 'anchor'> = {}) {
    const start = this.start(session);
    if (start) await this.#change(start.id, untried);
    await this.#change(id, { ...untried, ...changes });
    this.flush();
  }

  /** Gives `agent` all of a chat's messages that were meant for one that the server has refused. */
  async replaceRefusedAgent(session: string, agent: string) {
    const unsent = this.unsent(session);
    const refused = unsent.filter((entry) => entry.refusedField === 'agent').map((entry) => entry.agent);
    // The last goes first, so that none is tried with the old agent once the one before it has been delivered.
    for (const entry of unsent.reverse()) {
      if (refused.includes(entry.agent)) await this.#change(entry.id, { ...untried, agent });
    }
    this.flush();
  }

  unsent(session: string): Unsent[] {
    return this.entries.filter(
      (entry): entry is Unsent => entry.kind === 'send' && entry.session === session,
    );
  }

  /** The request that will create this chat, if it has yet to be made. */
  start(session: string): Start | undefined {
    return this.entries.find((entry): entry is Start => entry.kind === 'start' && entry.session === session);
  }

  isDeleting(session: string): boolean {
    return this.entries.some(
      (entry) => entry.kind === 'delete' && entry.session === session && !entry.refused,
    );
  }

  /** Whether the chat's tools are to be off, if that has yet to reach the server. */
  toolsOff(session: string): boolean | undefined {
    const switches = this.entries.filter((entry) => entry.kind === 'start' || entry.kind === 'tools');
    return switches.findLast((entry) => entry.session === session)?.toolsOff;
  }

  /** The deletions and switches that will not happen, until the user has been told and they are removed. */
  get lapsed(): Entry[] {
    return this.entries.filter(({ kind, refused }) => refused && (kind === 'delete' || kind === 'tools'));
  }

  /** It follows a message that was refused, and has no place in the chat until that is sent or discarded. */
  isHeldUp({ anchor, replaces, session }: Unsent): boolean {
    const before = this.unsent(session).find(({ id }) => id === anchor?.id);
    return !replaces && !!before && (before.refused || this.isHeldUp(before));
  }

  flush() {
    this.#flush().catch(console.warn);
  }

  readonly #flush = coalesce(async () => {
    await this.#load();
    const blocked = new Set<string>();
    for (const { id } of this.entries) {
      // It may have been changed or withdrawn while an earlier one was on its way.
      const entry = await get<Entry>(id, this.#store);
      if (!entry || entry.refused || blocked.has(entry.session)) continue;
      const failure = await this.#attempt(entry);
      if (!failure) continue;
      if (!failure.refused) blocked.add(entry.session);
      if (failure.problem !== entry.problem) await this.#change(id, failure, entry);
    }
  });

  /** Delivers an entry if it is due, and tells if that failed. */
  async #attempt(entry: Entry): Promise<Outcome | undefined> {
    const { session } = entry;
    if (entry.kind === 'delete') {
      if (this.unsent(session).some(({ order }) => order > entry.order))
        return { problem: t('It has been used since you closed it.'), refused: true };
      if (entry.notBefore > Date.now()) return;
    } else if (this.isDeleting(session)) {
      // Delivered first, it would hide from the deletion that the chat has been used elsewhere.
      return;
    } else if (entry.kind === 'send') {
      const start = this.start(session);
      if (start?.refused) return { refused: true, problem: start.problem };
      if (start || this.isHeldUp(entry)) return;
    } else if (entry.kind === 'tools' && this.start(session)) {
      return;
    }
    try {
      await this.#deliver(entry);
      await (entry.kind === 'delete' ? this.forget(session) : this.remove(entry.id));
    } catch (error) {
      return outcomeOf(entry, error);
    }
  }

  /**
   * Changes a stored entry in one transaction, so that one that has been removed does not come back.
   * With `tried`, it does so only if the entry is still as it was tried.
   */
  async #change(id: string, changes: Outcome & Pick<Unsent, 'anchor' | 'agent'>, tried?: Entry) {
    await this.#store('readwrite', (store) => {
      const request: IDBRequest<Entry | undefined> = store.get(id);
      request.onsuccess = () => {
        const stored = request.result;
        if (!stored || (tried && tried.revision !== stored.revision)) return;
        store.put({ ...stored, ...changes, revision: (stored.revision ?? 0) + 1 }, id);
      };
      return promisifyRequest(store.transaction);
    });
    await this.#load();
  }

  async #load() {
    // Without IndexedDB there is nothing stored, and `add` delivers directly.
    const stored = await values<Entry>(this.#store).catch((): Entry[] => []);
    const all = [...stored, ...this.#saving.filter(({ id }) => !stored.some((entry) => entry.id === id))];
    // An unchanged entry keeps its identity, so that its previews are not drawn again.
    const unchanged = (entry: Entry) =>
      this.entries.find(({ id, revision }) => id === entry.id && revision === entry.revision);
    this.entries = all.map((entry) => unchanged(entry) ?? entry).sort((a, b) => a.order - b.order);
  }
}
