import type { BaseRecord, Session, TranscriptItem } from '../lib/api';
import { t } from '../lib/i18n';

const endings = ['completed', 'failed', 'cancelled', 'interrupted', 'unknown'];

/** A status that this version does not know counts as unfinished. A user's message has none. */
export function isUnfinished({ status }: { status: string }): boolean {
  return status !== '' && !endings.includes(status);
}

/** An unfinished reply that goes no further until a person has answered. */
export function isWaiting(reply: TranscriptItem): boolean {
  return isUnfinished(reply) && !!reply.toolCalls?.some(({ status }) => status === 'pending');
}

/** The answer to a request can arrive after an event that already brought a later version. */
export function newest<T extends BaseRecord>(held: T | undefined, offered: T): T {
  return held && held.updated > offered.updated ? held : offered;
}

/** A reply only grows, so text that the held text begins with is old news. Any other text replaces it. */
export function furthest(held: string, offered: string): string {
  return held.startsWith(offered) ? held : offered;
}

/** Whether the sidebar or the quick chats may have it. */
export function isListed(session: Session): boolean {
  return (
    session.channel !== 'internal' &&
    !session.deleteAt &&
    (!session.unlisted || session.pinned || !!session.folder)
  );
}

export function isQuickTab(session: Session): boolean {
  return session.quick && session.origin === 'user' && !session.workflow && !session.archived;
}

export function titleOf(session: { title?: string; preview?: string } | undefined): string {
  return session?.title || session?.preview || t('New chat');
}
