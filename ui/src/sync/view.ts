// What a tab shows of a chat. Every action names this to the server, which uses it or refuses.
import { store, sync } from '.';
import type { Conversation } from './conversation.svelte';
import type { Anchor, Unsent } from './outbox.svelte';

/** The messages that wait in the outbox, but for those that the transcript has already. */
export function unsentInView({ id, items }: Conversation): Unsent[] {
  return sync.outbox.unsent(id).filter((entry) => !items.some((item) => item.id === entry.id));
}

/** Where a message that is written now belongs. */
export function anchorInView(conversation: Conversation): Anchor | undefined {
  const waiting = unsentInView(conversation).findLast((entry) => !entry.refused);
  return waiting ? { kind: 'afterReplyTo', id: waiting.id } : transcriptEnd(conversation);
}

/**
 * The end of the stored messages on screen. Until a chat has loaded, it is the end of the branch that was opened: a
 * link's, or the one that the sidebar last heard of. Unset if this tab knows nothing of the chat.
 */
export function transcriptEnd({ id, items, hasNewer, state, spot }: Conversation): Anchor | undefined {
  const last = items.at(-1);
  if (last) return { kind: hasNewer ? 'atEndOf' : 'under', id: last.id };
  if (state === 'ready' || sync.outbox.start(id)) return { kind: 'under', id };
  const opened = spot?.message ?? store.sessions.find((chat) => chat.id === id)?.head;
  return opened ? { kind: 'atEndOf', id: opened } : undefined;
}

/** The chat is not on the server, nor on its way there. A message written in it starts a new one. */
export function isGone({ id, state }: Conversation): boolean {
  return state === 'missing' && !sync.outbox.start(id);
}

/** Whether the next reply is to do without the agent's tools. */
export function toolsOffInView(conversation: Conversation | undefined): boolean {
  if (!conversation || isGone(conversation)) return sync.drafts.of(conversation?.id).toolsOff;
  const session = conversation.session ?? store.sessions.find((chat) => chat.id === conversation.id);
  return sync.outbox.toolsOff(conversation.id) ?? session?.toolsOff ?? false;
}

/** The id of the agent that is to reply next, which may be gone. Unset while nothing is known of the chat. */
export function agentInView(conversation: Conversation | undefined): string | undefined {
  const chosen = sync.drafts.of(conversation?.id).agent;
  if (chosen) return chosen;
  if (!conversation) return store.defaultAgent?.id;

  const { id } = conversation;
  const queued = unsentInView(conversation).at(-1)?.agent;
  const start = sync.outbox.start(id);
  if (isGone(conversation)) return store.defaultAgent?.id;
  if (queued) return queued;
  const session = conversation.session ?? store.sessions.find((chat) => chat.id === id);
  if (session) return session.agent;
  return start && (start.agent || store.defaultAgent?.id);
}

/** The agent in view was deleted or cannot reply. No other may take its place until the user has chosen one. */
export function needsAgent(conversation: Conversation | undefined): boolean {
  const agent = agentInView(conversation);
  return agent !== undefined && !store.agent(agent);
}
