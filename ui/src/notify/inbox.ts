// The news that this tab has for its reader, shown in its title and icon until some tab in view has shown it.
import { storageKey, withBase } from '../lib/base';
import type { News } from './news';
import { raise, withdraw } from './notifications';
import { tabMark } from './tabMark.svelte';

/** By task, since a reply's end replaces its question. */
const unread = new Map<string, News>();
const seen = new Set<string>();
const otherTabs = new BroadcastChannel(storageKey('chatkeep.seen'));

otherTabs.onmessage = ({ data }: MessageEvent<string>) => forget(data);

export function announce(news: News) {
  if (seen.has(news.id) || unread.get(news.task)?.id === news.id) return;
  retract(news.task);
  unread.set(news.task, news);
  markTab();
  raise(news).catch(console.warn);
}

/** Takes back a reply's news, as when its question was answered on another device. */
export function retract(task: string) {
  const news = unread.get(task);
  if (!news) return;
  unread.delete(task);
  markTab();
  withdraw(news).catch(console.warn);
}

/** The reader has seen it here, so no tab is to tell of it. */
export function markSeen(id: string) {
  if (seen.has(id)) return;
  forget(id);
  otherTabs.postMessage(id);
}

export function markAllSeen() {
  for (const { id } of [...unread.values()]) markSeen(id);
}

function forget(id: string) {
  seen.add(id);
  const news = [...unread.values()].find((other) => other.id === id);
  if (news) retract(news.task);
}

function markTab() {
  const isWaiting = [...unread.values()].some(({ kind }) => kind === 'waiting');
  const sign = isWaiting ? '✋ ' : '● ';
  tabMark.prefix = unread.size ? sign : '';
  const icon = withBase(unread.size ? '/logo-marked.svg' : '/logo.svg');
  document.querySelector('link[rel=icon]')?.setAttribute('href', icon);
}
