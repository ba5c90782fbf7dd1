import type { Agent, Boot, ChangeEvent, Session, Task, Workspace } from '../lib/api';
import { isListed, isQuickTab, isUnfinished, newest } from './records';

const pageSize = 50;

export type Snapshot = Omit<Boot, 'user' | 'transcript' | 'adminsReadChats' | 'retentionSeconds'>;

/** What every page shares: the user's workspaces and agents, and the chats of the active workspace. */
export class Store {
  workspaces = $state.raw<Workspace[]>([]);
  /** Unset until the first load. */
  workspace = $state.raw<Workspace>();
  agents = $state.raw<Agent[]>([]);
  /** The unfinished ones. */
  tasks = $state.raw<Task[]>([]);
  /** The server's settings. They are unset until it has answered: an offline copy could promise too much. */
  adminsReadChats = $state<boolean>();
  retentionSeconds = $state<number>();
  /** How many pages of the list are held. */
  pages = 1;
  /** The server may have chats beyond them. */
  hasOlder = $state(false);
  #sessions = $state.raw<Session[]>([]);

  /** Newest activity first. */
  readonly sessions = $derived(
    this.#sessions
      .filter((session) => session.workspace === this.workspace?.id && isListed(session))
      .sort((a, b) => b.lastActivity.localeCompare(a.lastActivity)),
  );
  readonly chats = $derived(this.sessions.filter((session) => !session.quick && !session.archived));
  readonly #unpinned = $derived(this.chats.filter((chat) => !chat.pinned));
  readonly quickChats = $derived(this.sessions.filter(isQuickTab));
  readonly defaultAgent = $derived(this.agents.find((agent) => agent.default) ?? this.agents[0]);

  get snapshot(): Snapshot | undefined {
    const { workspaces, workspace, agents, tasks, chats: sessions, quickChats } = this;
    return workspace && { workspaces, workspace, agents, tasks, sessions, quickChats };
  }

  load({ workspaces, workspace, agents, tasks, sessions, quickChats }: Snapshot) {
    Object.assign(this, { workspaces, workspace, agents, tasks });
    // Pages of the list are read one by one, so a chat that moved meanwhile can come twice.
    this.#sessions = [...new Map([...sessions, ...quickChats].map((chat) => [chat.id, chat])).values()];
    this.hasOlder = this.#unpinned.length >= this.pages * pageSize;
  }

  apply(change: ChangeEvent) {
    if (!('record' in change) || change.collection === 'messages') return;
    const { id } = change.record;
    const isOther = (record: { id: string }) => record.id !== id;
    if (change.action === 'delete') {
      this.#sessions = this.#sessions.filter(isOther);
      this.tasks = this.tasks.filter((task) => isOther(task) && task.session !== id);
    } else if (change.collection === 'sessions') {
      const held = this.#sessions.find((session) => session.id === id);
      // A busy key starts chats without end, so those that are not shown are not held.
      this.#sessions = [newest(held, change.record), ...this.#sessions.filter(isOther)].filter(isListed);
      this.#trim();
    } else {
      this.tasks = [...this.tasks.filter(isOther), change.record].filter(isUnfinished);
    }
  }

  /** A list that grew by every chat announced would make each change dearer than the last. */
  #trim() {
    const overflow = this.#unpinned.slice(this.pages * pageSize);
    if (!overflow.length) return;
    this.#sessions = this.#sessions.filter((session) => !overflow.includes(session));
    this.hasOlder = true;
  }

  agent(id: string | undefined): Agent | undefined {
    return this.agents.find((agent) => agent.id === id);
  }

  isReplying(session: string): boolean {
    return this.tasks.some((task) => task.session === session);
  }
}
