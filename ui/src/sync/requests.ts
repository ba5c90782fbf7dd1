import {
  pb,
  requestTimeout,
  statusOf,
  type Boot,
  type Page,
  type ReplyStatus,
  type Session,
  type Transcript,
} from '../lib/api';

let reads = new AbortController();

interface ReadOptions {
  query?: object;
  timeout?: number;
  /** Without one, the read is given up when the device wakes. */
  signal?: AbortSignal;
}

/** Every GET of the app goes through here. A component calls `useQuery`, which does. */
export function read<T>(
  path: string,
  { query, timeout = requestTimeout, signal = reads.signal }: ReadOptions = {},
) {
  // With its cache in use, a browser holds a request back until another to the same address has been answered.
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(timeout)]);
  return pb.send<T>(path, { query, cache: 'no-store', signal: deadline });
}

/** For `promise.catch`, where a record that is gone is no failure. */
export function ignoreMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

/** Gives up on the reads under way, whose connections may not have survived a sleep. */
export function abortReads() {
  reads.abort();
  reads = new AbortController();
}

/** Extends the login, or ends it with a 401. Unlike the SDK's call, a late answer cannot undo a sign-out. */
export async function refreshLogin() {
  const sent = pb.authStore.token;
  const { token, record } = await pb.send('/api/collections/users/auth-refresh', { method: 'POST' });
  if (pb.authStore.token === sent) pb.authStore.save(token, record);
}

export function fetchBoot(query: { workspace?: string; session?: string; openFolders: string }) {
  return read<Boot>('/api/chat/boot', { query });
}

export function fetchSessions(workspace: string, page: number) {
  const query = { workspace, page, folder: 'none', quick: false, pinned: false, unlisted: false };
  return read<Page<Session>>('/api/chat/sessions', { query });
}

export interface TranscriptQuery {
  limit?: number;
  before?: string;
  after?: string;
  around?: string;
  tools?: boolean;
}

export function fetchTranscript(session: string, query: TranscriptQuery = {}) {
  return read<Transcript>(`/api/chat/sessions/${session}/transcript`, { query });
}

/** The last message of the branch that goes on after `message`. */
export async function fetchBranchEnd(session: string, message: string): Promise<string> {
  const { items, newerCursor } = await fetchTranscript(session, { after: message, limit: 200 });
  return newerCursor ? fetchBranchEnd(session, newerCursor) : (items.at(-1)?.id ?? message);
}

export function fetchRecord<T>(collection: string, id: string) {
  return read<T>(`/api/collections/${collection}/records/${id}`);
}

export function fetchStatus(task: string, timeout: number) {
  return read<ReplyStatus>(`/api/chat/tasks/${task}/status`, { timeout });
}

/** All the records of a collection that the user may see, oldest first. */
export async function fetchRecords<T>(collection: string, signal?: AbortSignal): Promise<T[]> {
  const records: T[] = [];
  for (let page = 1; ; page++) {
    const query = { page, perPage: 1000, sort: 'created,id', skipTotal: true };
    const { items, perPage } = await read<Page<T>>(`/api/collections/${collection}/records`, {
      query,
      signal,
    });
    records.push(...items);
    if (items.length < perPage) return records;
  }
}
