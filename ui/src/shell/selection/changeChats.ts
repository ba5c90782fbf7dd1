// Moving, archiving and deleting any number of chats, each with an offer to undo it.
import { toast, toastUndo } from '../../components/toast.svelte';
import { errorMessage, pb, type BatchResult, type ChatChange, type Session } from '../../lib/api';
import { fromServer, plural, t } from '../../lib/i18n';
import { router } from '../../lib/router.svelte';
import { sync } from '../../sync';
import { titleOf } from '../../sync/records';

/** The server waits 15 seconds before it deletes. The rest is for an Undo to get there. */
const undoDeleteTime = 10_000;
/** The server takes no more in one request. */
const maxChanges = 500;

/** Where chats are to go, and what the user calls it. An empty `folder` is none. */
export interface Destination {
  workspace: string;
  folder: string;
  name: string;
}

type Fields = Omit<ChatChange, 'id'>;

export async function moveChats(chats: Session[], { workspace, folder, name }: Destination) {
  const elsewhere = chats.filter((chat) => chat.workspace !== workspace || chat.folder !== folder);
  // A quick chat would expire in its folder, so it is kept.
  const moved = await change(elsewhere, { workspace, folder, ...(folder && { quick: false }) });
  const message = plural(moved.length, '{count} chat moved to “{name}”', '{count} chats moved to “{name}”', {
    name,
  });
  offerUndo(message, moved, ({ workspace, folder, quick }) => ({ workspace, folder, quick }));
}

export async function archiveChats(chats: Session[], archived: boolean) {
  const changed = await change(
    chats.filter((chat) => chat.archived !== archived),
    { archived },
  );
  const message = archived
    ? plural(changed.length, '{count} chat archived', '{count} chats archived')
    : plural(changed.length, '{count} chat unarchived', '{count} chats unarchived');
  offerUndo(message, changed, () => ({ archived: !archived }));
}

/** The server keeps the time, so the delete and its undo hold whatever becomes of this tab. */
export async function deleteChats(chats: Session[]) {
  const deleted = await change(chats, { deleted: true });
  if (deleted.some(({ id }) => router.path === `/c/${id}`)) router.go('/', { replace: true });
  const message = plural(deleted.length, '{count} chat deleted', '{count} chats deleted');
  offerUndo(message, deleted, () => ({ deleted: false }), undoDeleteTime);
}

function offerUndo(message: string, chats: Session[], former: (chat: Session) => Fields, lifetime?: number) {
  if (chats.length) toastUndo(message, () => change(chats, former), lifetime);
}

/** Gives those of the chats that were changed, as they were before, and tells the user of the others. */
async function change(chats: Session[], fields: Fields | ((chat: Session) => Fields)): Promise<Session[]> {
  if (!chats.length) return [];
  const changes = chats.map((chat) => ({
    id: chat.id,
    ...(typeof fields === 'function' ? fields(chat) : fields),
  }));
  const { items, refused } = await send(changes);
  for (const record of items) sync.apply({ collection: 'sessions', action: 'update', record });
  // Older chats take the places of those that have left a list.
  sync.refresh().catch(console.warn);

  for (const reason of new Set(refused.map(({ reason }) => reason))) {
    const affected = refused.filter((refusal) => refusal.reason === reason);
    const values = {
      title: titleOf(chats.find(({ id }) => id === affected[0]!.id)),
      reason: fromServer(reason),
    };
    const message =
      affected.length === 1
        ? t('“{title}” was not changed: {reason}', values)
        : plural(
            affected.length,
            '{count} chat was not changed: {reason}',
            '{count} chats were not changed: {reason}',
            values,
          );
    toast(message, { error: true });
  }
  const changed = new Set(items.map(({ id }) => id));
  return chats.filter(({ id }) => changed.has(id));
}

/** It rejects only if the first request fails. What that one has changed must still be shown, and offered for Undo. */
async function send(changes: ChatChange[]): Promise<BatchResult> {
  const request = { method: 'POST', body: { changes: changes.slice(0, maxChanges) }, keepalive: true };
  const first = await pb.send<BatchResult>('/api/chat/sessions/batch', request);
  const rest = changes.slice(maxChanges);
  if (!rest.length) return first;
  const later = await send(rest).catch((error) => ({
    items: [],
    refused: rest.map(({ id }) => ({ id, reason: errorMessage(error) })),
  }));
  return { items: [...first.items, ...later.items], refused: [...first.refused, ...later.refused] };
}
