import { pb, type Boot, type ChangeEvent, type Transcript } from '../lib/api';
import { storageKey } from '../lib/base';
import { coalesce } from './coalesce';
import { noteBrowser } from './noteBrowser';
import { fetchBoot, fetchSessions } from './requests';
import type { Store } from './store.svelte';

/** The server sends the chats of no more. Opening another closes the one that has been open longest. */
const maxOpenFolders = 20;

/** What the address bar asks for. */
export interface Place {
  session?: string;
  workspace?: string;
}

/** Fills the store from the boot route, and keeps track of which workspace and how much of its list to ask for. */
export class Loader {
  /** The last load failed. */
  offline = $state(false);
  /** When the last load ended, or Infinity while one is under way. */
  idleSince = 0;
  /** The folders that are open in this browser, in any workspace. */
  openFolders = $state.raw<string[]>([]);
  /** Those of them whose chats have come. */
  loadedFolders = $state.raw<string[]>([]);

  readonly #store: Store;
  readonly #lastKey: string;
  readonly #foldersKey: string;
  #place: Place;
  #transcript?: Transcript | null;
  #browserNoted = false;
  #during?: ChangeEvent[];

  constructor(user: string, store: Store, place: Place) {
    this.#store = store;
    this.#lastKey = storageKey(`chatkeep.${user}.workspace`);
    this.#foldersKey = storageKey(`chatkeep.${user}.folders`);
    this.openFolders = localStorage.getItem(this.#foldersKey)?.match(/\w+/g) ?? [];
    this.#place = place;
  }

  readonly load = coalesce(async () => {
    const [place, folders] = [this.#place, this.openFolders];
    this.idleSince = Infinity;
    this.#during = [];
    try {
      const boot = await this.#boot(place, folders.join());
      boot.sessions.push(...boot.moreSessions);
      const older = Array.from({ length: this.#store.pages - 1 }, (_, n) =>
        fetchSessions(boot.workspace.id, n + 2),
      );
      for (const page of await Promise.all(older)) boot.sessions.push(...page.items);
      if (place === this.#place) this.#accept(boot, this.#during);
      this.loadedFolders = folders;
      this.offline = false;
    } catch (error) {
      this.offline = true;
      throw error;
    } finally {
      this.#during = undefined;
      this.idleSince = Date.now();
    }
  });

  loadOlder() {
    this.#store.pages++;
    return this.load();
  }

  showFolder(id: string, open: boolean) {
    if (open === this.openFolders.includes(id)) return;
    const others = this.openFolders.filter((other) => other !== id);
    this.openFolders = open ? [...others, id].slice(-maxOpenFolders) : others;
    localStorage.setItem(this.#foldersKey, this.openFolders.join());
    // A failure shows as being offline, and the load is repeated.
    if (open) this.load().catch(console.warn);
  }

  switchWorkspace(workspace: string) {
    this.#place = { workspace };
    this.#store.pages = 1;
    return this.load();
  }

  apply(change: ChangeEvent) {
    this.#store.apply(change);
    this.#during?.push(change);
    this.#transcript = null;
  }

  /** The transcript that came with the first load, once, if it is this chat's and nothing has happened since. */
  takeTranscript(session: string): Transcript | undefined {
    const transcript = this.#transcript;
    this.#transcript = null;
    return transcript?.session.id === session ? transcript : undefined;
  }

  /** The server takes one workspace to try, so this browser's last needs a second try when the first is gone. */
  async #boot({ session, workspace }: Place, openFolders: string): Promise<Boot> {
    const last = localStorage.getItem(this.#lastKey) ?? undefined;
    const boot = await fetchBoot({ session, workspace: workspace ?? last, openFolders });
    const exists = (id?: string) => boot.workspaces.some((other) => other.id === id);
    const missed = workspace && !exists(workspace) && exists(last) && boot.workspace.id !== last;
    return missed ? fetchBoot({ session, workspace: last, openFolders }) : boot;
  }

  #accept(boot: Boot, during: ChangeEvent[]) {
    if (this.#store.workspace?.id !== boot.workspace.id)
      localStorage.setItem(this.#lastKey, boot.workspace.id);
    this.#place = { workspace: boot.workspace.id };
    this.#store.load(boot);
    this.#store.adminsReadChats = boot.adminsReadChats;
    this.#store.retentionSeconds = boot.retentionSeconds;
    this.#transcript = during.length ? null : boot.transcript;
    // The answer may be older than events that overtook it.
    for (const change of during) this.#store.apply(change);
    // Once for each tab, or two devices that differ would take turns without end.
    if (!this.#browserNoted) noteBrowser(boot.user).catch(console.warn);
    this.#browserNoted = true;
    const { token, record } = pb.authStore;
    if (record?.id === boot.user.id && record.updated < boot.user.updated) {
      pb.authStore.save(token, { ...record, ...boot.user });
    }
  }
}
