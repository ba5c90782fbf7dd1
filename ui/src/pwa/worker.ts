// The service worker. It keeps the app's own files, so that the app opens offline, and never any data.
// It also takes the clicks on notifications.

declare const self: ServiceWorkerGlobalScope;
/** Filled in by build/serviceWorker.ts. */
declare const BUILD: { version: string; files: string[] };

const { version, files } = BUILD;
/** The app's root, such as / or /chat/. */
const root = new URL(self.registration.scope).pathname;
/** Another Chatkeep on the same host has caches of its own. */
const cachePrefix = root === '/' ? 'chatkeep-' : `chatkeep${root} `;
const cacheName = cachePrefix + version;
const SERVER_PATHS = /^(?:api|v1|_|share|feeds|metrics|preview\.html)(?:\/|$)/;
const NAVIGATION_TIMEOUT_MS = 5000;

self.addEventListener('install', (event) => {
  event.waitUntil(precache());
});

self.addEventListener('activate', (event) => {
  event.waitUntil(takeOver());
});

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== 'GET' || origin !== location.origin || !pathname.startsWith(root)) return;
  const path = pathname.slice(root.length);
  if (SERVER_PATHS.test(path)) return;
  if (request.mode === 'navigate') event.respondWith(page(request));
  else if (path.startsWith('assets/') || files.includes(path)) event.respondWith(file(request));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(showPage(event.notification.data));
});

/** In a tab that has it already, or else in any tab of the app, or else in a new one. */
async function showPage(path: string) {
  const windows = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const pathOf = (tab: Client) => new URL(tab.url).pathname;
  const isApp = (path: string) => path.startsWith(root) && !SERVER_PATHS.test(path.slice(root.length));
  const tab = windows.find((tab) => pathOf(tab) === path) ?? windows.find((tab) => isApp(pathOf(tab)));
  if (!tab) return self.clients.openWindow(path);
  tab.postMessage(path);
  return tab.focus();
}

async function precache() {
  await (await caches.open(cacheName)).addAll(files);
  await self.skipWaiting();
}

async function takeOver() {
  for (const name of await caches.keys()) {
    if (name.startsWith(cachePrefix) && name !== cacheName) await caches.delete(name);
  }
  await self.clients.claim();
}

/** The network first, so that an upgrade shows at once. A dead link, or a proxy's error page, gets the app. */
async function page(request: Request): Promise<Response> {
  const live = fetch(request);
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, NAVIGATION_TIMEOUT_MS));
  const response = await Promise.race([live.catch(() => undefined), timeout]);
  if (response && response.status < 500) return response;
  return (await cachedPage()) ?? live;
}

/** The copy stands in for every page, so its <base> cannot stay relative. */
async function cachedPage(): Promise<Response | undefined> {
  const cached = await caches.match(root, { cacheName, ignoreVary: true });
  if (!cached) return;
  const html = (await cached.text()).replace('<base href="./"', `<base href="${root}"`);
  return new Response(html, { headers: cached.headers });
}

async function file(request: Request): Promise<Response> {
  const cache = await caches.open(cacheName);
  const cached = await cache.match(request, { ignoreVary: true });
  if (cached) return cached;
  const response = await fetch(request);
  // With storage full, the file is still served.
  if (response.ok) cache.put(request, response.clone()).catch(() => {});
  return response;
}

export {};
