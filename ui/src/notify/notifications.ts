import { createStore, update } from 'idb-keyval';
import { storageKey, withBase } from '../lib/base';
import { t } from '../lib/i18n';
import { router } from '../lib/router.svelte';
import type { News } from './news';
import { notificationsAreOn } from './permission';

const MAX_REMEMBERED = 200;
const raisedStore = createStore(storageKey('chatkeep.notified'), 'notified');
/** Those that were raised without the service worker. */
const raisedHere = new Map<string, Notification>();

/** Has the browser show it, unless another tab has. It holds none of the reply, which a locked screen would show. */
export async function raise(news: News) {
  if (!notificationsAreOn() || !(await claim(news.id))) return;
  const path = `/c/${news.chat.id}`;
  const options = {
    body: describe(news),
    tag: news.id,
    icon: withBase('/icon-192.png'),
    data: withBase(path),
  };

  // Phones take a notification only from the service worker, whose own also outlive this tab.
  const registration = await serviceWorker();
  if (registration) return registration.showNotification(news.chat.title, options);
  const notification = new Notification(news.chat.title, options);
  raisedHere.set(news.id, notification);
  notification.onclick = () => {
    window.focus();
    router.go(path);
    notification.close();
  };
}

export async function withdraw({ id }: News) {
  if (!notificationsAreOn()) return;
  raisedHere.get(id)?.close();
  raisedHere.delete(id);
  const shown = await (await serviceWorker())?.getNotifications({ tag: id });
  shown?.forEach((notification) => notification.close());
}

async function serviceWorker(): Promise<ServiceWorkerRegistration | undefined> {
  const registration = await navigator.serviceWorker?.getRegistration(withBase('/'));
  return registration?.active ? registration : undefined;
}

/** True in the first tab that asks. Reading and writing are one transaction. */
async function claim(id: string): Promise<boolean> {
  let isFirst = false;
  const add = (ids: string[] = []) => {
    isFirst = !ids.includes(id);
    return isFirst ? [...ids, id].slice(-MAX_REMEMBERED) : ids;
  };
  await update('ids', add, raisedStore);
  return isFirst;
}

function describe({ kind }: News): string {
  if (kind === 'waiting') return t('A tool call needs approval');
  return kind === 'ready' ? t('The reply is ready') : t('The reply failed');
}
