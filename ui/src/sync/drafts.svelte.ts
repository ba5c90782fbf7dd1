import { del, get, set, type UseStore } from 'idb-keyval';
import type { Attachment } from '../lib/attachments';
import { storageKey } from '../lib/base';
import { t } from '../lib/i18n';
import { userStore } from './storage';

export interface DraftContent {
  text: string;
  files: Attachment[];
  /** An agent chosen for the next message, or "" for the chat's own. */
  agent: string;
  /** For the chat that this draft will start. */
  toolsOff: boolean;
}

/** One user's drafts, each the same in all the tabs of this browser. */
export class Drafts {
  readonly #prefix: string;
  readonly #fileStore: UseStore;
  readonly #fileChanges = new BroadcastChannel(storageKey('chatkeep.draftFiles'));
  readonly #listeners = new AbortController();
  readonly #open = new Map<string | null, Draft>();

  constructor(user: string) {
    this.#prefix = `${storageKey('chatkeep')}.${user}.draft.`;
    this.#fileStore = userStore(user, 'drafts');
    this.#fileChanges.onmessage = ({ data: key }) => this.#open.get(key)?.loadFiles();
    addEventListener('storage', ({ key }) => this.#open.get(key)?.loadText(), {
      signal: this.#listeners.signal,
    });
  }

  /** A chat's draft or, without one, that of the next new chat. */
  of(chat = 'new'): Draft {
    const key = this.#prefix + chat;
    const announce = () => this.#listeners.signal.aborted || this.#fileChanges.postMessage(key);
    const draft = this.#open.get(key) ?? new Draft(key, this.#fileStore, announce);
    this.#open.set(key, draft);
    return draft;
  }

  close() {
    this.#listeners.abort();
    this.#fileChanges.close();
  }
}

/**
 * What a user has written in one chat and not yet sent. The text is in localStorage, whose writes are done before
 * a reload can interrupt them. Files need IndexedDB.
 */
export class Draft {
  text: string;
  agent: string;
  toolsOff: boolean;
  files: Attachment[];

  readonly #key: string;
  readonly #fileStore: UseStore;
  readonly #onFilesSaved: () => void;
  #savedFiles: Attachment[] = [];

  constructor(key: string, fileStore: UseStore, onFilesSaved: () => void) {
    this.#key = key;
    this.#fileStore = fileStore;
    this.#onFilesSaved = onFilesSaved;
    const { text, agent, toolsOff } = this.#storedText();
    this.text = $state(text);
    this.agent = $state(agent);
    this.toolsOff = $state(toolsOff);
    this.files = $state.raw(this.#savedFiles);
    this.loadFiles();
  }

  get empty(): boolean {
    return !this.text.trim() && !this.files.length;
  }

  loadText() {
    Object.assign(this, this.#storedText());
  }

  loadFiles() {
    const before = this.#savedFiles;
    get<Attachment[]>(this.#key, this.#fileStore).then((files = []) => {
      // A change made here meanwhile is the later one, and is being stored.
      if (this.#savedFiles === before) this.#savedFiles = this.files = files;
    }, console.warn);
  }

  async update(changes: Partial<DraftContent> = {}) {
    Object.assign(this, changes);
    try {
      this.#saveText();
      await this.#saveFiles();
    } catch (cause) {
      throw new Error(
        t('This browser could not store the draft, so it lasts only while this page is open.'),
        {
          cause,
        },
      );
    }
  }

  discard() {
    return this.update({ text: '', agent: '', toolsOff: false, files: [] });
  }

  /** Empties the draft at once, but keeps its stored copy until `accept` has put the content somewhere safe. */
  async handOver(accept: (content: DraftContent) => Promise<void>) {
    const { text, files, agent, toolsOff } = this;
    Object.assign(this, { text: '', files: [], agent: '', toolsOff: false });
    try {
      await accept({ text, files, agent, toolsOff });
    } catch (error) {
      Object.assign(this, { text: text + this.text, files, agent, toolsOff });
      throw error;
    }
    await this.update();
  }

  #storedText(): Omit<DraftContent, 'files'> {
    return { text: '', agent: '', toolsOff: false, ...JSON.parse(localStorage.getItem(this.#key) ?? '{}') };
  }

  #saveText() {
    const { text, agent, toolsOff } = this;
    if (text || agent || toolsOff) localStorage.setItem(this.#key, JSON.stringify({ text, agent, toolsOff }));
    else localStorage.removeItem(this.#key);
  }

  async #saveFiles() {
    const { files } = this;
    if (files === this.#savedFiles) return;
    this.#savedFiles = files;
    await (files.length ? set(this.#key, files, this.#fileStore) : del(this.#key, this.#fileStore));
    this.#onFilesSaved();
  }
}
