import type { LucideIcon } from '@lucide/svelte';
import Bot from '@lucide/svelte/icons/bot';
import Boxes from '@lucide/svelte/icons/boxes';
import Cable from '@lucide/svelte/icons/cable';
import ChartColumn from '@lucide/svelte/icons/chart-column';
import Coins from '@lucide/svelte/icons/coins';
import FileSearch from '@lucide/svelte/icons/file-search';
import Gauge from '@lucide/svelte/icons/gauge';
import MessagesSquare from '@lucide/svelte/icons/messages-square';
import PackageOpen from '@lucide/svelte/icons/package-open';
import ScrollText from '@lucide/svelte/icons/scroll-text';
import Server from '@lucide/svelte/icons/server';
import UserRound from '@lucide/svelte/icons/user-round';
import UsersRound from '@lucide/svelte/icons/users-round';
import Webhook from '@lucide/svelte/icons/webhook';
import Wrench from '@lucide/svelte/icons/wrench';
import type { Component } from 'svelte';
import { t } from '../../lib/i18n';

/** The headings of the admin's sidebar, in order. */
export const groups = {
  activity: () => t('Activity'),
  models: () => t('Agents'),
  people: () => t('People'),
  connections: () => t('Connections'),
};

type Section = {
  /** The page is at `/admin/<name>`. */
  name: string;
  group: keyof typeof groups;
  label: () => string;
  icon: LucideIcon;
  /** Makes room for tables and charts. */
  wide?: boolean;
  // A page has either its content here, or a route of its own.
} & ({ load: () => Promise<{ default: Component }> } | { path: string });

/** The admin's pages, in order within each group. `/admin` leads to the first. */
export const sections: Section[] = [
  { name: 'overview', group: 'activity', label: () => t('Overview'), icon: ChartColumn, path: '/overview' },
  {
    name: 'chats',
    group: 'activity',
    label: () => t('Everyone’s chats'),
    icon: MessagesSquare,
    path: '/chats',
  },
  {
    name: 'usage',
    group: 'activity',
    label: () => t('Usage'),
    icon: Coins,
    wide: true,
    load: () => import('../usage/Usage.svelte'),
  },
  {
    name: 'audit',
    group: 'activity',
    label: () => t('Audit log'),
    icon: ScrollText,
    load: () => import('./audit/AuditLog.svelte'),
  },
  {
    name: 'models',
    group: 'models',
    label: () => t('Models'),
    icon: Boxes,
    load: () => import('./models/Models.svelte'),
  },
  {
    name: 'workers',
    group: 'models',
    label: () => t('Workers'),
    icon: Server,
    load: () => import('./Workers.svelte'),
  },
  {
    name: 'tools',
    group: 'models',
    label: () => t('Tools'),
    icon: Wrench,
    load: () => import('./tools/Tools.svelte'),
  },
  {
    name: 'documents',
    group: 'models',
    label: () => t('Documents'),
    icon: FileSearch,
    load: () => import('../library/EmbeddingSettings.svelte'),
  },
  {
    name: 'users',
    group: 'people',
    label: () => t('Users'),
    icon: UserRound,
    load: () => import('./users/Users.svelte'),
  },
  {
    name: 'groups',
    group: 'people',
    label: () => t('Groups'),
    icon: UsersRound,
    load: () => import('./groups/Groups.svelte'),
  },
  {
    name: 'budgets',
    group: 'people',
    label: () => t('Budgets'),
    icon: Gauge,
    load: () => import('../usage/Budgets.svelte'),
  },
  {
    name: 'move-in',
    group: 'people',
    label: () => t('Move in'),
    icon: PackageOpen,
    load: () => import('./moveIn/MoveIn.svelte'),
  },
  {
    name: 'bots',
    group: 'connections',
    label: () => t('Bots'),
    icon: Bot,
    load: () => import('./bots/Bots.svelte'),
  },
  {
    name: 'outside',
    group: 'connections',
    label: () => t('Outside agents'),
    icon: Cable,
    load: () => import('./outside/OutsideAgents.svelte'),
  },
  {
    name: 'webhooks',
    group: 'connections',
    label: () => t('Webhooks'),
    icon: Webhook,
    load: () => import('./webhooks/Webhooks.svelte'),
  },
];

export function pathOf(section: Section): string {
  return 'path' in section ? section.path : `/admin/${section.name}`;
}
