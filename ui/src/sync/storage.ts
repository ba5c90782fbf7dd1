import { createStore, type UseStore } from 'idb-keyval';
import { storageKey } from '../lib/base';

/** One user's IndexedDB store for one purpose, which others who sign in on this browser never open. */
export function userStore(user: string, purpose: 'cache' | 'outbox' | 'drafts'): UseStore {
  return createStore(storageKey(`chatkeep.${user}.${purpose}`), purpose);
}
