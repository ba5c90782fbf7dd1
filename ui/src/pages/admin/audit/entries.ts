import type { DateString } from '../../../lib/api';
import { t } from '../../../lib/i18n';

export interface AuditEntry {
  id: number;
  created: DateString;
  /** Empty for the server itself. */
  actor: string;
  actorName: string;
  superuser: boolean;
  action: string;
  target: string;
  targetName: string;
  person: string;
  personName: string;
  details: Record<string, string>;
}

export interface AuditPage {
  items: AuditEntry[];
  hasMore: boolean;
}

const actions: Record<string, () => string> = {
  'sessions.read': () => t('Read a chat'),
  'sessions.export': () => t('Exported a chat'),
  'sessions.list': () => t('Listed other people’s chats'),
  'sessions.search': () => t('Searched other people’s chats'),
  'sessions.watch': () => t('Followed changes to other people’s chats'),
  'feeds.read': () => t('Their feed of other people’s chats was read'),
  'backups.download': () => t('Downloaded a backup'),
  'users.export': () => t('Exported all of a person’s chats'),
  'users.impersonate': () => t('Signed in as someone else'),
  'users.create': () => t('Added a user'),
  'users.update': () => t('Changed a user'),
  'users.delete': () => t('Deleted a user'),
  'users.signOut': () => t('Signed a user out everywhere'),
  'users.import': () => t('Imported users'),
  '_superusers.create': () => t('Added a superuser'),
  '_superusers.update': () => t('Changed a superuser'),
  '_superusers.delete': () => t('Deleted a superuser'),
  'invites.create': () => t('Made an invite'),
  'invites.accept': () => t('Accepted an invite'),
  'invites.delete': () => t('Revoked an invite'),
  'groups.create': () => t('Added a group'),
  'groups.update': () => t('Changed a group'),
  'groups.delete': () => t('Deleted a group'),
  'budgets.create': () => t('Added a budget'),
  'budgets.update': () => t('Changed a budget'),
  'budgets.delete': () => t('Deleted a budget'),
  'keys.create': () => t('Made an API key'),
  'keys.update': () => t('Changed an API key'),
  'keys.delete': () => t('Revoked an API key'),
  'agent_keys.create': () => t('Made a key for an outside agent'),
  'agent_keys.delete': () => t('Revoked an outside agent’s key'),
  'visitors.delete': () => t('Deleted a visitor'),
  'providers.create': () => t('Added a provider'),
  'providers.update': () => t('Changed a provider'),
  'providers.delete': () => t('Deleted a provider'),
  'agents.create': () => t('Added an agent'),
  'agents.update': () => t('Changed an agent'),
  'agents.delete': () => t('Deleted an agent'),
  'tool_servers.create': () => t('Added a tool server'),
  'tool_servers.update': () => t('Changed a tool server'),
  'tool_servers.delete': () => t('Deleted a tool server'),
  'bots.create': () => t('Added a bot'),
  'bots.update': () => t('Changed a bot'),
  'bots.delete': () => t('Deleted a bot'),
  'bot_people.create': () => t('Added a person to a bot'),
  'bot_people.update': () => t('Changed a person of a bot'),
  'bot_people.delete': () => t('Removed a person from a bot'),
  'webhooks.create': () => t('Added a webhook'),
  'webhooks.update': () => t('Changed a webhook'),
  'webhooks.delete': () => t('Deleted a webhook'),
  'insights.update': () => t('Changed how insights are written'),
  'embedding.update': () => t('Chose the embedding model'),
  'web_search.update': () => t('Chose the web search'),
  'settings.update': () => t('Started with changed settings'),
};

/** An action that has no words here shows as the API names it. */
export function describeAction({ action }: AuditEntry): string {
  return Object.hasOwn(actions, action) ? actions[action]!() : action;
}

export function isOfOneChat({ action }: AuditEntry): boolean {
  return action === 'sessions.read' || action === 'sessions.export';
}

/** What and whom an entry is about. A visitor has no email. */
export function subjectsOf(entry: AuditEntry): string[] {
  const person = entry.personName || (isOfOneChat(entry) ? t('No member’s') : '');
  return [...new Set([entry.targetName, person])].filter(Boolean);
}
