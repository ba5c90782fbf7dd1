import { pb, slowRequest, type DateString } from '../../../lib/api';

export const syncPath = '/api/chat/sync';

export interface SyncProblem {
  /** Empty when the whole source is at fault. */
  file: string;
  error: string;
}

export interface SyncResult {
  startedAt: DateString;
  finishedAt: DateString;
  files: number;
  read: number;
  unchanged: number;
  failed: number;
  chats: number;
  messages: number;
  failures: SyncProblem[];
  warnings: SyncProblem[];
  notice: string;
}

/** Members get only `enabled`. */
export interface SyncStatus {
  enabled: boolean;
  source?: string;
  intervalSeconds?: number;
  running?: SyncResult;
  last?: SyncResult;
}

/** Resolves when the run is done. */
export const syncNow = () => pb.send<SyncResult>(syncPath, { method: 'POST', ...slowRequest() });
