import type {
  Agent,
  Boot,
  BudgetStatus,
  ChangeEvent,
  FolderName,
  Session,
  Task,
  Workspace,
} from '../lib/api';
import { isListed, isQuickTab, isUnfinished, newest } from './records';

const pageSize = 50;

export type Snapshot = Omit<
  Boot,
  'user' | 'transcript' | 'moreSessions' | 'adminsReadChats' | 'retentionSeconds'
>;

/** What every page shares: the user's workspaces and agents, and the chats of the active workspace. */
export class Store {
  workspaces = $state.raw<Workspace[]>([]);
  /** Unset until the first load. */
  workspace = $state.raw<Workspace>();
  /** The active workspace's, oldest first. */
  folders = $state.raw<FolderName[]>([]);
  agents = $state.raw<Agent[]>([]);
  /** The unfinished ones. */
  tasks = $state.raw<Task[]>([]);
  /** The server's settings. They are unset until it has answered: an offline copy could promise too much. */
  adminsReadChats = $state<boolean>();
  retentionSeconds = $state<number>();
  /** As at the last load, which the server asks for when one becomes nearly used. */
  budgets = $state.raw<BudgetStatus[]>([]);
  /** How many pages are held of the chats that are in no folder. */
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
  readonly quickChats = $derived(this.sessions.filter(isQuickTab));
  /** The shared agents, but for the guide, which has no model. */
  readonly sharedModels = $derived(this.agents.filter(({ owner, guide }) => !owner && !guide));
  readonly defaultAgent = $derived(this.agents.find((agent) => agent.default) ?? this.agents[0]);

  get snapshot(): Snapshot | undefined {
    const { workspaces, workspace, folders, agents, tasks, chats: sessions, quickChats } = this;
    return workspace && { workspaces, workspace, folders, agents, tasks, sessions, quickChats };
  }

  /** An offline copy that an earlier version saved has no folders. */
  load({ workspaces, workspace, folders = [], agents, tasks, sessions, quickChats, budgets }: Snapshot) {
    this.budgets = budgets ?? [];
    Object.assign(this, { workspaces, workspace, folders, agents, tasks });
    // Pages of the list are read one by one, so a chat that moved meanwhile can come twice.
    this.#sessions = [...new Map([...sessions, ...quickChats].map((chat) => [chat.id, chat])).values()];
    const paged = this.#sessions.filter(({ pinned, quick, folder }) => !pinned && !quick && !folder);
    this.hasOlder = paged.length >= this.pages * pageSize;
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
      this.#trim(change.record.folder);
    } else {
      this.tasks = [...this.tasks.filter(isOther), change.record].filter(isUnfinished);
    }
  }

  /** A list that grew by every chat announced would make each change dearer than the last. */
  #trim(folder: string) {
    const list = this.chats.filter((chat) => !chat.pinned && chat.folder === folder);
    const overflow = list.slice(folder ? pageSize : this.pages * pageSize);
    if (!overflow.length) return;
    this.#sessions = this.#sessions.filter((session) => !overflow.includes(session));
    if (!folder) this.hasOlder = true;
  }

  agent(id: string | undefined): Agent | undefined {
    return this.agents.find((agent) => agent.id === id);
  }

  isReplying(session: string): boolean {
    return this.tasks.some((task) => task.session === session);
  }
}
