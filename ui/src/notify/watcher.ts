// A hidden tab has no stream, so it asks after the replies that were being written in it.
import { auth, requestTimeout, statusOf, type TranscriptItem } from '../lib/api';
import { store, sync } from '../sync';
import { isUnfinished, titleOf } from '../sync/records';
import { fetchStatus } from '../sync/requests';
import { announce, markAllSeen, markSeen, retract } from './inbox';
import { newsIn, type News } from './news';

const POLL_MS = 2000;
/** For a reply that waits for a person, which can take days, and for a server that does not answer. */
const SLOW_POLL_MS = 15_000;

/** The chat of each unfinished reply that this tab has started or shown. */
const watched = new Map<string, News['chat']>();
const timers = new Map<string, number>();

document.addEventListener('visibilitychange', () => {
  if (!document.hidden) return markAllSeen();
  for (const [task, chat] of watched) {
    if (isStillWritten(task, chat.id)) checkAfter(POLL_MS, task);
    else watched.delete(task);
  }
});

export function watch(task: string, chat: string) {
  watched.set(task, { id: chat, title: titleOfChat(chat) ?? titleOf(undefined) });
  checkAfter(POLL_MS, task);
}

/** Takes each new state of a reply that is on this tab's page, from while it is being written to its end. */
export function noteShown(reply: TranscriptItem) {
  if (isUnfinished(reply)) watch(reply.id, reply.session);
  if (document.hidden) return;
  const news = newsIn(reply.id, { ...reply, status: reply.status || 'unknown' });
  if (news) markSeen(news.id);
  if (!isUnfinished(reply)) watched.delete(reply.id);
}

function isStillWritten(task: string, chat: string): boolean {
  const shown = sync.showing(chat).flatMap(({ items }) => items.filter(({ id }) => id === task));
  return shown.length ? shown.some(isUnfinished) : store.tasks.some(({ id }) => id === task);
}

function titleOfChat(chat: string): string | undefined {
  const session = store.sessions.find(({ id }) => id === chat) ?? sync.showing(chat)[0]?.session;
  return session && titleOf(session);
}

// Browsers slow a chain of timers to one a minute in a hidden tab. A timer that is set after a request starts no chain.
function checkAfter(pause: number, task: string) {
  clearTimeout(timers.get(task));
  timers.delete(task);
  if (!document.hidden || !watched.has(task)) return;
  const checkAndGoOn = async () => checkAfter(await check(task), task);
  timers.set(task, window.setTimeout(checkAndGoOn, pause));
}

/** Asks for a reply's state, tells of its news, and gives the time until it is to be asked again. */
async function check(task: string): Promise<number> {
  if (!auth.user) watched.clear();
  const chat = watched.get(task);
  if (!chat || !document.hidden) return POLL_MS;
  const state = await fetchStatus(task, requestTimeout).catch((error) => {
    // Its chat has been deleted.
    if (statusOf(error) !== 404) return;
    watched.delete(task);
    retract(task);
  });
  if (!document.hidden) return POLL_MS;
  if (!state) return SLOW_POLL_MS;

  const news = newsIn(task, state);
  if (news) announce({ ...news, task, chat });
  else retract(task);
  if (!isUnfinished(state)) watched.delete(task);
  return news?.kind === 'waiting' ? SLOW_POLL_MS : POLL_MS;
}
