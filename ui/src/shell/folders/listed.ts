// Which folders and chats the sidebar lists, and in what order.
import type { FolderName, Session } from '../../lib/api';
import { language } from '../../lib/i18n';
import { store, sync } from '../../sync';
import { layout } from '../layout.svelte';

/** How many folders are listed until the user asks for all. */
export const foldersInBrief = 5;
/** How many chats the server sends of an open folder. */
export const chatsPerFolder = 20;

export function byName(a: FolderName, b: FolderName): number {
  return a.name.localeCompare(b.name, language().locale, { numeric: true });
}

export const isOpen = (folder: string) => sync.loader.openFolders.includes(folder);

/** In brief, they are those with the latest chats or else the newest, and any that is open or waits for the user. */
export function listedFolders(): FolderName[] {
  if (layout.allFoldersShown) return store.folders.toSorted(byName);
  const ids = new Set(store.folders.map(({ id }) => id));
  const used = store.chats.map(({ folder }) => folder).filter((folder) => ids.has(folder));
  const brief = [...new Set([...used, ...[...ids].reverse()])].slice(0, foldersInBrief);
  const waiting = store.chats.filter((chat) => chat.waiting).map(({ folder }) => folder);
  const shown = new Set([...brief, ...waiting, ...sync.loader.openFolders]);
  return store.folders.filter(({ id }) => shown.has(id)).sort(byName);
}

export const chatsIn = (folder: string) => store.chats.filter((chat) => chat.folder === folder);

/** The chats under the folders. A pinned one is here as well as in its folder. */
export function looseChats(): Session[] {
  const isLoose = ({ pinned, folder }: Session) => pinned || !folder;
  return store.chats.filter(isLoose).sort((a, b) => Number(b.pinned) - Number(a.pinned));
}

/** Each chat of the sidebar once, from the top. */
export function listedChats(): Session[] {
  const open = listedFolders().filter(({ id }) => isOpen(id));
  return [...new Set([...open.flatMap(({ id }) => chatsIn(id).slice(0, chatsPerFolder)), ...looseChats()])];
}
