import { t } from '../lib/i18n';
import { sync } from '.';
import { auth, pb, statusOf, type Session, type TranscriptItem } from '../lib/api';
import { newId } from '../lib/id';
import { withWatcher } from '../notify';
import type { Conversation, Spot } from './conversation.svelte';
import { deletion } from './deliver';
import type { Intent, Unsent } from './outbox.svelte';
import { titleOf } from './records';
import { ignoreMissing } from './requests';
import { agentInView, anchorInView, isGone, needsAgent } from './view';

type Outgoing = Pick<Unsent, 'content' | 'files' | 'agent' | 'replaces'>;
type Editable = Pick<Session, 'title' | 'agent' | 'quick' | 'pinned' | 'archived' | 'head'>;

/** Switches this browser, and makes it the workspace that a new device starts in. */
export async function chooseWorkspace(workspace: string) {
  await sync.loader.switchWorkspace(workspace);
  if (!auth.user) return;
  await pb.collection('users').update(auth.user.id, { settings: { ...auth.user.settings, workspace } });
}

/** Sends a message on the branch in view, with or without the network. */
export function send(conversation: Conversation, message: Outgoing) {
  const id = newId();
  const anchor = anchorInView(conversation);
  conversation.expect(id);
  return sync.outbox.add({ kind: 'send', id, session: conversation.id, anchor, ...message });
}

/** Starts a chat with the id `session` in the active workspace, with or without the network. */
export function startChat(
  session: string,
  { agent = '', folder = '', quick = false, toolsOff = false },
  first?: Outgoing,
) {
  const workspace = sync.store.workspace?.id ?? '';
  const intents: Intent[] = [
    { kind: 'start', id: newId(), session, workspace, folder, agent, quick, toolsOff },
  ];
  if (first)
    intents.push({ kind: 'send', id: newId(), session, anchor: { kind: 'under', id: session }, ...first });
  return sync.outbox.add(...intents);
}

/** The agent that the message box names. It throws if the user has to choose one first. */
export function replyingAgent(conversation: Conversation | undefined): string | undefined {
  if (needsAgent(conversation)) throw new Error(t('Choose an agent in the message box first.'));
  return agentInView(conversation);
}

/** Chooses the agent for the next reply, and for messages that were refused for want of one. */
export async function chooseAgent(conversation: Conversation | undefined, agent: string) {
  // The choice stays in the draft until the server has it, so offline it travels with the next message.
  const draft = sync.drafts.of(conversation?.id);
  await draft.update({ agent });
  if (!conversation) return;
  await sync.outbox.replaceRefusedAgent(conversation.id, agent);
  if (!conversation.session) return;
  try {
    await updateChat(conversation.id, { agent });
  } catch (error) {
    if (statusOf(error) === 0) return;
    throw error;
  }
  // A message that waits with another agent would change the chat's back.
  const isContested = sync.outbox.unsent(conversation.id).some((entry) => entry.agent !== agent);
  if (draft.agent === agent && !isContested) await draft.update({ agent: '' });
}

/** It goes through the outbox, so that no message sent after it can reach the server before it. */
export function setToolsOff(conversation: Conversation | undefined, toolsOff: boolean) {
  if (!conversation || isGone(conversation)) return sync.drafts.of(conversation?.id).update({ toolsOff });
  return sync.outbox.add({ kind: 'tools', id: newId(), session: conversation.id, toolsOff });
}

export async function updateChat(id: string, fields: Partial<Editable>) {
  const record = await pb.collection('sessions').update(id, fields);
  sync.apply({ collection: 'sessions', action: 'update', record });
}

export async function deleteChat(id: string) {
  await pb.collection('sessions').delete(id).catch(ignoreMissing);
  sync.apply(deletion(id));
  await sync.outbox.forget(id);
  await sync.discardDrafts(id);
}

/**
 * Hides a chat now and deletes it after `delay`, also if the page is reloaded meanwhile, unless it has been used
 * since this tab last saw it. `undo` tells whether it came in time.
 */
export function deleteChatLater(session: string, delay: number) {
  const id = newId();
  const title = titleOf(sync.store.sessions.find((chat) => chat.id === session));
  const seenAt = sync.seenAt(session);
  const unsent = sync.outbox.unsent(session).map((entry) => entry.id);
  const notBefore = Date.now() + delay;
  const saved = sync.outbox.add({ kind: 'delete', id, session, title, seenAt, unsent, notBefore });

  // This browser may not be back for a long time, and other devices would go on showing the chat.
  function deleteNow() {
    if (!seenAt || !sync.outbox.isDeleting(session)) return;
    const options = { query: { unlessUsedAfter: seenAt }, keepalive: true };
    pb.collection('sessions').delete(session, options).catch(console.warn);
  }
  addEventListener('pagehide', deleteNow, { signal: AbortSignal.timeout(delay) });

  async function undo(): Promise<boolean> {
    await saved;
    const inTime = sync.outbox.isDeleting(session);
    await sync.outbox.remove(id);
    sync.outbox.flush();
    return inTime;
  }
  return { title, saved, undo };
}

/** The ids of tasks whose creation got no answer, by what was asked for. Asking again repeats the id. */
const unansweredTasks = new Map<string, string>();

/** Starts a sibling of `reply`: a new one to a `prompt`, or one that `continues` it. It gives the new id. */
export async function replyAgain(
  conversation: Conversation,
  reply: TranscriptItem,
  from: ({ prompt: string } | { continues: string }) & { agent?: string },
): Promise<string> {
  const agent = from.agent ?? replyingAgent(conversation);
  const request = JSON.stringify([reply.siblings, from, agent]);
  const id = unansweredTasks.get(request) ?? newId();
  unansweredTasks.set(request, id);
  const create = () => pb.collection('tasks').create({ id, agent, ...from });
  // If only the answer was lost, the second try finds the task, and the user need not hear of it.
  const task = await create().catch((error) => (statusOf(error) === 0 ? create() : Promise.reject(error)));
  unansweredTasks.delete(request);
  sync.noteOwnWrite(conversation.id, task.created);
  withWatcher((watcher) => watcher.watch(id, conversation.id));
  conversation.toLatest();
  await conversation.refresh();
  return id;
}

export async function stopReply(conversation: Conversation, task: string) {
  await pb.send(`/api/chat/tasks/${task}/cancel`, { method: 'POST' });
  await conversation.refresh();
}

/** Makes a message's branch the current one, down the sub-branch that was last seen under it. */
export function switchBranch(conversation: Conversation, spot: Spot) {
  const moveHead = (head: string) => updateChat(conversation.id, { head });
  return conversation.switchTo(spot, async () => {
    try {
      await moveHead(spot.through ?? spot.message);
    } catch (error) {
      // The remembered message can have been deleted.
      if (!spot.through || statusOf(error) !== 400) throw error;
      await moveHead(spot.message);
    }
  });
}

export async function rate(conversation: Conversation, message: string, rating: 1 | -1, comment = '') {
  const feedback = await pb.collection('feedback').create({ message, rating, comment });
  conversation.patch(message, { feedback });
}

export async function removeRating(conversation: Conversation, message: string, feedback: string) {
  await pb.collection('feedback').delete(feedback).catch(ignoreMissing);
  conversation.patch(message, { feedback: null });
}
