// The records and events of Chatkeep's API. This file imports nothing: copy it into your own client.

/** A PocketBase date such as "2026-01-31 09:30:00.000Z", or "" when unset. */
export type DateString = string;

export interface BaseRecord {
  id: string;
  created: DateString;
  updated: DateString;
}

export interface Page<T> {
  items: T[];
  page: number;
  perPage: number;
  totalItems: number;
}

export type Role = 'owner' | 'admin' | 'member';

export interface User extends BaseRecord {
  email: string;
  name: string;
  role: Role;
  externalId: string;
  /** Those of the browser in which the app was last opened. */
  timeZone: string;
  browserLanguage: string;
  suspended: boolean;
  /** Only in the answer to a write that gave the user a new external id. */
  claimedChats?: number;
  /** A language's tag, such as "de". Empty follows the browser. */
  language: string;
  settings: { workspace?: string; [key: string]: unknown } | null;
}

export interface Workspace extends BaseRecord {
  name: string;
  instructions: string;
  owner: string;
}

export interface Folder extends BaseRecord {
  name: string;
  workspace: string;
  owner: string;
}

export type FolderName = Pick<Folder, 'id' | 'name'>;

type LocalPreset = 'ollama' | 'llamacpp' | 'lmstudio' | 'vllm';
type HostedPreset =
  'openai' | 'azure' | 'anthropic' | 'openrouter' | 'gemini' | 'deepseek' | 'mistral' | 'groq';

export interface Provider extends BaseRecord {
  name: string;
  api: 'openai' | 'responses' | 'anthropic' | 'ollama';
  preset: '' | LocalPreset | HostedPreset;
  url: string;
  /** If set, this pool's workers make the calls, with their own URLs and keys. */
  pool: string;
  hasKey: boolean;
  /** The headers' values are write-only, like the key. */
  headerNames: string[] | null;
  continue: 'auto' | 'instruct' | 'prefill' | 'off';
  concurrency: number;
  /** By model, the fields that are no longer sent because they were refused. */
  withdrawn: Record<string, string[]> | null;
  /** The variable that sets each field which cannot be edited. */
  fromEnvironment: Record<string, string> | null;
}

export interface Agent extends BaseRecord {
  slug: string;
  name: string;
  provider: string;
  model: string;
  instructions: string;
  contextSize: number;
  maxTokens: number;
  options: Record<string, unknown> | null;
  /** Servers' slugs, or `slug/tool`. */
  tools: string[] | null;
  maxSteps: number;
  /** Those whose members may use it. With none, everyone may. */
  groups: string[];
  /** For a million tokens. */
  inputPrice: number;
  cachedInputPrice: number;
  outputPrice: number;
  default: boolean;
  guide: boolean;
  /** Set on a user's own agent. `base` is the shared one that it is made from, or "" if that was deleted. */
  owner: string;
  base: string;
  /** The variable that sets each field which cannot be edited. */
  fromEnvironment: Record<string, string> | null;
}

/** A saved text, which an admin can share with everyone or with groups. */
export interface Prompt extends BaseRecord {
  command: string;
  title: string;
  content: string;
  everyone: boolean;
  groups: string[];
  owner: string;
}

export interface Group extends BaseRecord {
  name: string;
  members: string[];
}

/** How far a budget is used. */
export interface BudgetStatus {
  id: string;
  period: 'day' | 'month';
  pooled: boolean;
  unit: 'tokens' | 'cost';
  limit: number;
  used: number;
  /** From 80% on. */
  warning: boolean;
  resetsAt: DateString;
  /** In the admins' list, whoever has used the most of a budget that is for each person. */
  user?: string;
}

export interface Insights {
  topics: string[];
  sentiment: string;
  resolved: boolean;
  language: string;
}

export interface Session extends BaseRecord {
  title: string;
  workspace: string;
  /** A folder of its workspace, or "". */
  folder: string;
  agent: string;
  quick: boolean;
  pinned: boolean;
  archived: boolean;
  /** The agent's tools are not offered in this chat. */
  toolsOff: boolean;
  origin: 'user' | 'automation' | 'config';
  workflow: string;
  /** The last message or unfinished task of the current branch. */
  head: string;
  channel: string;
  owner: string;
  /** An outside agent reported this chat: it takes ratings and nothing else. */
  reported: boolean;
  /** It has no owner, and is every admin's own. */
  forAdmins: boolean;
  /** One of its replies waits for a tool call to be allowed or denied. */
  waiting: boolean;
  sessionKey: string;
  externalUser: string;
  /** It stays out of the sidebar unless it is pinned, as a chat that a program starts does. */
  unlisted: boolean;
  metadata: Record<string, unknown> | null;
  messageCount: number;
  userMessageCount: number;
  preview: string;
  lastActivity: DateString;
  expiresAt: DateString;
  /** Set while its delete can be undone. */
  deleteAt: DateString;
  summary: string;
  insights: Insights | null;
  summaryAt: DateString;
}

/** What is to become of one chat in `POST /api/chat/sessions/batch`. */
export interface ChatChange extends Partial<Pick<Session, 'workspace' | 'folder' | 'archived' | 'quick'>> {
  id: string;
  deleted?: boolean;
}

export interface BatchResult {
  items: Session[];
  refused: { id: string; reason: string }[];
}

export type FinalStatus = 'completed' | 'failed' | 'cancelled' | 'interrupted';
export type TaskStatus = 'queued' | 'running' | 'waiting' | FinalStatus;

/** Something that was left out of a reply's request, and why. */
export interface Omission {
  /** Such as `files_missing` or `tools_unavailable`. The manual lists them. */
  reason: string;
  /** A sentence for users. */
  detail?: string;
  /** The user message that it concerns. */
  message?: string;
  files?: string[];
  /** The lower limit that the reply was given. */
  maxTokens?: number;
}

/** Something that a reply drew on. `[1]` in its text is the first. */
export interface Source {
  title: string;
  /** The passage. */
  text?: string;
  url?: string;
  /** A document in a library. */
  document?: string;
  /** For an attached file: its message, and its stored name there. */
  message?: string;
  file?: string;
  page?: number;
}

export interface ToolCall extends BaseRecord {
  task: string;
  session: string;
  step: number;
  /** Its place among its step's calls. */
  position: number;
  /** Its place in the reply's `content`, in code points. */
  offset: number;
  server: string;
  name: string;
  arguments: unknown;
  /** The arguments' JSON, if parsing it may round a number. Otherwise it is empty. */
  argumentsText: string;
  status: 'pending' | 'approved' | 'denied' | 'started' | 'done' | 'failed' | 'unknown' | 'delegated';
  result: string;
  files: string[];
  error: string;
  /** Why a call asks although its tool was approved before. */
  warning: string;
  decidedBy: string;
  remembered: boolean;
  startedAt: DateString;
  completedAt: DateString;
}

export interface Message extends BaseRecord {
  session: string;
  content: string;
  files: string[];
  replaces: string;
  parent: string;
  role: 'user' | 'assistant' | 'tool' | 'summary' | 'system';
  reasoning: string;
  status: TaskStatus | '';
  error: string;
  finishReason: string;
  /** Where the reply was picked up again, as offsets into `content` in code points. */
  resumedAt: number[] | null;
  /** The oldest message that the model saw, or "" when it saw them all. */
  contextStart: string;
  leftOut: Omission[] | null;
  sources: Source[] | null;
  task: string;
  agent: string;
  model: string;
  usage: { inputTokens: number; outputTokens: number } | null;
  data: Record<string, unknown> | null;
  eventId: string;
  /** An outside agent's preview, which its transcript has yet to confirm. */
  provisional: boolean;
  clientId: string;
  sentAt: DateString;
}

export interface Task extends BaseRecord {
  prompt: string;
  continues: string;
  session: string;
  owner: string;
  agent: string;
  model: string;
  status: TaskStatus;
  error: string;
  attempts: number;
  completedAt: DateString;
}

export interface Feedback extends BaseRecord {
  message: string;
  rating: 1 | -1;
  comment: string;
  session: string;
  author: string;
  source: 'app' | 'admin' | 'telegram' | 'slack';
}

export interface TranscriptItem extends Message {
  /** This message and its alternatives, oldest first. */
  siblings: string[];
  /** The caller's own rating. */
  feedback: Feedback | null;
  toolCalls?: ToolCall[];
}

export interface Transcript {
  session: Session;
  items: TranscriptItem[];
  nextCursor: string;
  newerCursor: string;
}

/** A chat in a list. A list of everyone's chats adds these fields. */
export interface ListedSession extends Session {
  ownerName?: string;
  thumbsUp?: number;
  thumbsDown?: number;
  /** With a search, the chat's newest match. */
  hit?: SearchHit;
}

export interface SessionPage extends Page<ListedSession> {
  /** More chats match than `totalItems` says. */
  totalCapped: boolean;
}

export interface SearchHit extends Pick<Session, 'title' | 'channel' | 'owner'> {
  session: string;
  /** Empty when the chat's title, summary or external user matches. */
  message: string;
  role: Message['role'] | '';
  sentAt: DateString;
  /** The owner's name or email, or else the chat's external user. */
  ownerName: string;
  snippet: string;
  /** Where the matches start and end in `snippet`, in code points. */
  highlights: [number, number][];
}

export interface SearchPage extends Omit<Page<SearchHit>, 'totalItems'> {
  hasMore: boolean;
}

export interface Overview {
  from: DateString;
  to: DateString;
  /** `day` counts from `from`. */
  days: { day: number; channel: string; chats: number }[];
  ratings: { agent: string; up: number; down: number }[];
  tokens: { agent: string; input: number; output: number }[];
  sentiment: { value: string; chats: number }[];
  resolved: { value: string; chats: number }[];
  topics: { value: string; chats: number }[];
  recovered: number;
  failed: number;
}

export interface Boot {
  user: User;
  workspaces: Workspace[];
  workspace: Workspace;
  agents: Agent[];
  sessions: Session[];
  folders: FolderName[];
  /** What `sessions` lacks of the first page of chats in no folder, and of the open folders. */
  moreSessions: Session[];
  quickChats: Session[];
  tasks: Task[];
  /** A snapshot on the device has none. */
  budgets?: BudgetStatus[];
  transcript: Transcript | null;
  adminsReadChats: boolean;
  /** 0 where chats are kept for ever. */
  retentionSeconds: number;
}

/** The answer of `GET /api/chat/tasks/{id}/status`. An unknown task has only `status`. */
export interface ReplyStatus {
  status: TaskStatus | 'unknown';
  response?: string;
  reasoning?: string;
  error?: string;
  notice?: string;
  toolCalls?: ToolCall[];
  completedAt?: DateString;
}

/** An event of a task's stream, or of the topic `chat/tasks/{id}`. */
export type ReplyEvent =
  | { type: 'snapshot'; text?: string; reasoning?: string }
  | { type: 'delta'; text?: string; reasoning?: string }
  | { type: 'notice'; detail?: string }
  | { type: 'tool'; call: ToolCall }
  | { type: 'done'; status: FinalStatus | 'unknown'; error?: string; message?: Message };

/** An event of the topics `chat/me` and `chat/all`. */
export type ChangeEvent =
  | { action: 'create' | 'update'; collection: 'sessions'; record: Session }
  | { action: 'create' | 'update'; collection: 'messages'; record: Message }
  | { action: 'create' | 'update'; collection: 'tasks'; record: Task }
  | { action: 'delete'; collection: 'sessions' | 'messages' | 'tasks'; record: { id: string } }
  | { action: 'heartbeat' }
  | { action: 'resync' };
