import type { ReplyStatus, Session } from '../lib/api';
import { isUnfinished } from '../sync/records';

/** Something that has happened to a reply, of which its reader is to hear once. */
export interface News {
  /** The same in every tab. */
  id: string;
  kind: 'ready' | 'failed' | 'waiting';
  task: string;
  chat: Pick<Session, 'id' | 'title'>;
}

type State = Pick<ReplyStatus, 'status' | 'toolCalls'>;

/** A reply's news in this state, if it has any. A stop is none, since the user asked for it. */
export function newsIn(task: string, { status, toolCalls }: State): Pick<News, 'id' | 'kind'> | undefined {
  if (isUnfinished({ status })) {
    // Calls that ask together are answered in any order, so their step is the news.
    const pending = toolCalls?.find((call) => call.status === 'pending');
    return pending && { id: `${task}.${pending.step}`, kind: 'waiting' };
  }
  if (status === 'completed') return { id: task, kind: 'ready' };
  return status === 'failed' || status === 'interrupted' ? { id: task, kind: 'failed' } : undefined;
}
