import type { Component } from 'svelte';
import { matchPath } from './lib/router.svelte';
import Chat from './pages/Chat.svelte';

export interface Route {
  /** Each `:name` segment reaches the page as a prop of that name. */
  path: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each page has its own props
  load: () => Promise<{ default: Component<any> }>;
  /**
   * A `guest` page shows without the sidebar, and only to those signed out. On an `admin` page the sidebar lists the
   * admin's pages. By default a page is for every user.
   */
  access?: 'guest' | 'admin';
}

// Nearly every visit starts on this page, so it comes with the app and costs no second round of requests.
const chat = async () => ({ default: Chat });
const review = () => import('./pages/history/Review.svelte');
const agent = () => import('./pages/history/Agent.svelte');
const library = () => import('./pages/library/Library.svelte');
const admin = () => import('./pages/admin/Admin.svelte');
const settings = () => import('./pages/settings/Settings.svelte');

export const routes: Route[] = [
  { path: '/', load: chat },
  { path: '/c/:id', load: chat },
  { path: '/history', load: () => import('./pages/history/History.svelte') },
  { path: '/history/:id', load: review },
  { path: '/library', load: library },
  { path: '/library/:agent', load: library },
  { path: '/admin', load: admin, access: 'admin' },
  { path: '/admin/:name', load: admin, access: 'admin' },
  { path: '/chats', load: () => import('./pages/history/Chats.svelte'), access: 'admin' },
  { path: '/chats/:id', load: review, access: 'admin' },
  { path: '/overview', load: () => import('./pages/history/Overview.svelte'), access: 'admin' },
  { path: '/agents/:id', load: agent, access: 'admin' },
  { path: '/agents/:id/:tab', load: agent, access: 'admin' },
  { path: '/signin', load: () => import('./pages/auth/SignIn.svelte'), access: 'guest' },
  { path: '/join', load: () => import('./pages/auth/Join.svelte'), access: 'guest' },
  { path: '/setup', load: () => import('./pages/auth/Setup.svelte'), access: 'guest' },
  { path: '/settings', load: settings },
  { path: '/settings/:name', load: settings },
];

export function findRoute(path: string) {
  for (const route of routes) {
    const params = matchPath(route.path, path);
    if (params) return { route, params };
  }
}
