import { storageKey } from '../lib/base';

/** What this browser remembers about some of one chat's messages, such as an edit that has not been sent. */
class MessageNotes<Note> {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
  }

  get(message: string): Note | undefined {
    return this.#all()[message];
  }

  /** Without a `note`, drops the message's. */
  set(message: string, note?: Note) {
    const stored = JSON.stringify({ ...this.#all(), [message]: note });
    try {
      if (stored === '{}') this.discard();
      else localStorage.setItem(this.#key, stored);
    } catch (error) {
      // A browser with no room left must still show and edit chats.
      console.warn(error);
    }
  }

  discard() {
    localStorage.removeItem(this.#key);
  }

  #all(): Record<string, Note> {
    return JSON.parse(localStorage.getItem(this.#key) ?? '{}');
  }
}

/** One chat's notes, by purpose. */
export function notesOf(user: string, chat: string) {
  const notes = <Note>(purpose: string) =>
    new MessageNotes<Note>(storageKey(`chatkeep.${user}.${purpose}.${chat}`));
  return {
    /** A message's new wording, from the first key until it is sent or cancelled. */
    edits: notes<string>('edits'),
    /** The files that such an edit leaves out. */
    removedFiles: notes<string[]>('removedFiles'),
    /** For a version that the reader has left: the last message that they saw under it. */
    subBranches: notes<string>('subBranches'),
  };
}

export type ChatNotes = ReturnType<typeof notesOf>;
