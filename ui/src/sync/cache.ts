import { clear, delMany, get, keys, set, type UseStore } from 'idb-keyval';
import type { Prompt, Session, Transcript } from '../lib/api';
import { fetchTranscript } from './requests';
import { userStore } from './storage';
import type { Snapshot } from './store.svelte';

const snapshotKey = 'snapshot';
const promptsKey = 'prompts';
const keptMessages = 50;
const prefetchedChats = 8;

/** The cache is a convenience: when the browser refuses it room, the app works on without. */
const ignore = () => undefined;

/** Copies of the chat list, of recent chats and of saved prompts, for use offline. */
export class Cache {
  readonly #store: UseStore;
  #erased = false;

  constructor(user: string) {
    this.#store = userStore(user, 'cache');
  }

  snapshot() {
    return get<Snapshot>(snapshotKey, this.#store).catch(ignore);
  }

  transcript(session: string) {
    return get<Transcript>(session, this.#store).catch(ignore);
  }

  prompts() {
    return get<Prompt[]>(promptsKey, this.#store).catch(ignore);
  }

  savePrompts(prompts: Prompt[]) {
    this.#save(promptsKey, prompts);
  }

  /** Also drops the chats that the list no longer has. */
  saveSnapshot(snapshot: Snapshot) {
    this.#save(snapshotKey, snapshot);
    const listed = [
      snapshotKey,
      promptsKey,
      ...[...snapshot.sessions, ...snapshot.quickChats].map(({ id }) => id),
    ];
    keys<string>(this.#store)
      .then((all) => all.filter((key) => !listed.includes(key)))
      .then((gone) => delMany(gone, this.#store))
      .catch(ignore);
  }

  saveTranscript({ session, items }: Transcript) {
    this.#save(session.id, { session, items: items.slice(-keptMessages), nextCursor: '', newerCursor: '' });
  }

  /** Fetches the most recent chats that have changed, so that they can be read offline without having been opened. */
  async prefetch(chats: Session[]) {
    for (const { id, lastActivity } of chats.slice(0, prefetchedChats)) {
      const held = await this.transcript(id);
      if (held?.session.lastActivity === lastActivity) continue;
      await fetchTranscript(id).then((transcript) => this.saveTranscript(transcript), ignore);
    }
  }

  /** Empties the cache, and keeps reads still under way from filling it again. */
  erase() {
    this.#erased = true;
    return clear(this.#store).catch(ignore);
  }

  #save(key: string, value: Snapshot | Transcript | Prompt[]) {
    if (!this.#erased) set(key, value, this.#store).catch(ignore);
  }
}
