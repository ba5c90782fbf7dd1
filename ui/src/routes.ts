import type { LucideIcon } from '@lucide/svelte';
import ChartColumn from '@lucide/svelte/icons/chart-column';
import History from '@lucide/svelte/icons/history';
import LibraryBig from '@lucide/svelte/icons/library-big';
import MessagesSquare from '@lucide/svelte/icons/messages-square';
import Settings from '@lucide/svelte/icons/settings';
import type { Component } from 'svelte';
import { t } from './lib/i18n';
import { matchPath } from './lib/router.svelte';
import Chat from './pages/Chat.svelte';

export interface Route {
  /** Each `:name` segment reaches the page as a prop of that name. */
  path: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each page has its own props
  load: () => Promise<{ default: Component<any> }>;
  /** A `guest` page shows without the sidebar, and only to those signed out. By default a page is for every user. */
  access?: 'guest' | 'admin';
}

export interface SidebarLink {
  href: string;
  label: () => string;
  icon: LucideIcon;
  admin?: boolean;
}

// Nearly every visit starts on this page, so it comes with the app and costs no second round of requests.
const chat = async () => ({ default: Chat });
const review = () => import('./pages/history/Review.svelte');
const agent = () => import('./pages/history/Agent.svelte');
const library = () => import('./pages/library/Library.svelte');
const settings = () => import('./pages/settings/Settings.svelte');

export const routes: Route[] = [
  { path: '/', load: chat },
  { path: '/c/:id', load: chat },
  { path: '/history', load: () => import('./pages/history/History.svelte') },
  { path: '/history/:id', load: review },
  { path: '/library', load: library },
  { path: '/library/:agent', load: library },
  { path: '/chats', load: () => import('./pages/history/Chats.svelte'), access: 'admin' },
  { path: '/chats/:id', load: review, access: 'admin' },
  { path: '/overview', load: () => import('./pages/history/Overview.svelte'), access: 'admin' },
  { path: '/agents/:id', load: agent, access: 'admin' },
  { path: '/agents/:id/:tab', load: agent, access: 'admin' },
  { path: '/signin', load: () => import('./pages/auth/SignIn.svelte'), access: 'guest' },
  { path: '/setup', load: () => import('./pages/auth/Setup.svelte'), access: 'guest' },
  { path: '/settings', load: settings },
  { path: '/settings/:name', load: settings },
];

export const sidebarLinks: SidebarLink[] = [
  { href: '/library', label: () => t('Library'), icon: LibraryBig },
  { href: '/history', label: () => t('My history'), icon: History },
  { href: '/chats', label: () => t('Chats'), icon: MessagesSquare, admin: true },
  { href: '/overview', label: () => t('Overview'), icon: ChartColumn, admin: true },
  { href: '/settings', label: () => t('Settings'), icon: Settings },
];

export function findRoute(path: string) {
  for (const route of routes) {
    const params = matchPath(route.path, path);
    if (params) return { route, params };
  }
}
