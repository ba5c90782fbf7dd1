import { fieldErrors, pb, statusOf, type BaseRecord, type ChangeEvent, type Message } from '../lib/api';
import { toFile } from '../lib/attachments';
import { t } from '../lib/i18n';
import type { Anchor, Deletion, Entry, Unsent } from './outbox.svelte';
import { fetchBranchEnd, fetchRecord, ignoreMissing, refreshLogin } from './requests';

/**
 * Makes an outbox entry's requests as `user`, and tells what changed. `onOutdated` is told of a workspace, a folder or
 * an agent that has been deleted since it was chosen. The chat then starts without it, but a message to that agent is
 * refused.
 */
export async function deliver(entry: Entry, user: string, onOutdated: () => void): Promise<ChangeEvent> {
  if (pb.authStore.record?.id !== user) throw new Error(t('Sign in to send this.'));
  try {
    return await request(entry);
  } catch (error) {
    const gone = (['workspace', 'folder', 'agent'] as const).find((field) => field in fieldErrors(error));
    if (gone) onOutdated();
    if (gone && entry.kind === 'start' && entry[gone])
      return deliver({ ...entry, [gone]: '' }, user, onOutdated);
    // This asks plainly, and throws on a 401.
    if (mayBeExpiredLogin(entry, statusOf(error))) await refreshLogin();
    if (entry.kind === 'delete' && statusOf(error) === 404) return deletion(entry.session);
    throw error;
  }
}

export function deletion(id: string): ChangeEvent {
  return { collection: 'sessions', action: 'delete', record: { id } };
}

async function request(entry: Entry): Promise<ChangeEvent> {
  const sessions = pb.collection('sessions');
  switch (entry.kind) {
    case 'start': {
      const { session: id, workspace, folder, agent, quick, toolsOff } = entry;
      const record = await sessions.create({ id, workspace, folder, agent, quick, toolsOff, channel: 'web' });
      return { collection: 'sessions', action: 'create', record };
    }
    case 'tools': {
      const record = await sessions.update(entry.session, { toolsOff: entry.toolsOff });
      return { collection: 'sessions', action: 'update', record };
    }
    case 'send': {
      // An edit goes beside the message that it replaces.
      const parent =
        entry.anchor && !entry.replaces ? await findParent(entry.session, entry.anchor) : undefined;
      const record = await pb.collection('messages').create(messageBody(entry, parent));
      return { collection: 'messages', action: 'create', record };
    }
    case 'delete': {
      const query = { unlessUsedAfter: await lastKnownUse(entry) };
      await sessions.delete(entry.session, { query });
      return deletion(entry.session);
    }
  }
}

/**
 * Collections take an expired login for a guest, and answer 400 or 404. An upload can be refused before it has been
 * read, and the browser then sees only a broken connection.
 */
function mayBeExpiredLogin(entry: Entry, status: number): boolean {
  const isUpload = entry.kind === 'send' && entry.files.length > 0;
  return [400, 403, 404].includes(status) || (isUpload && [0, 413].includes(status));
}

/** An anchor that is gone is named as it is, so that the server refuses the message and says why. */
async function findParent(session: string, { kind, id }: Anchor): Promise<string> {
  switch (kind) {
    case 'under':
      return id;
    case 'afterReplyTo':
      return (await fetchRecord<Message>('messages', id).catch(ignoreMissing))?.task ?? id;
    case 'atEndOf':
      return (await fetchBranchEnd(session, id).catch(ignoreMissing)) ?? id;
  }
}

/** What was on its way when the chat was closed may have arrived, and is no use of it by someone else. */
async function lastKnownUse({ session, seenAt, unsent = [] }: Deletion) {
  const since = seenAt || (await fetchRecord<BaseRecord>('sessions', session)).created;
  const arrived = await Promise.all(
    unsent.map((id) => fetchRecord<Message>('messages', id).catch(ignoreMissing)),
  );
  return [since, ...arrived.map((message) => message?.created ?? '')].sort().at(-1);
}

function messageBody({ id, session, content, agent, replaces, files }: Unsent, parent?: string) {
  const fields = { id, session, content, agent, parent, replaces };
  if (!files.length) return fields;
  // As a plain form field, the text would have its line ends rewritten.
  const form = new FormData();
  form.append('@jsonPayload', JSON.stringify(fields));
  for (const file of files) form.append('files', toFile(file));
  return form;
}
