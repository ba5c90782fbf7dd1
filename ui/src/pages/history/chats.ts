import { auth, type Agent, type Session } from '../../lib/api';
import { t } from '../../lib/i18n';
import { isMessenger } from '../../lib/messengers';
import { useRecords } from '../../sync/query.svelte';

export type Scope = 'mine' | 'all';

export const channelNames = (): Record<string, string> => ({
  web: t('Web'),
  api: 'API',
  telegram: 'Telegram',
  slack: 'Slack',
  import: t('Imported'),
  internal: t('Internal'),
});

/** As a filter's agent, picks the chats whose agent was deleted. */
export const noAgent = 'none';

export const sentiments = ['positive', 'neutral', 'mixed', 'negative'];

/** Outside agents report channels of their own. */
export function channelName(channel: string): string {
  const names = channelNames();
  return Object.hasOwn(names, channel) ? names[channel]! : channel;
}

export function sentimentName(sentiment: string): string {
  const names = [t('Positive'), t('Neutral'), t('Mixed'), t('Negative')];
  return names[sentiments.indexOf(sentiment)] ?? sentiment;
}

/** Whether the user can go on with this chat in the app. */
export function livesHere(
  chat: Pick<Session, 'owner' | 'channel'> & Partial<Pick<Session, 'reported' | 'externalUser'>>,
): boolean {
  const isDirect = isMessenger(chat.channel) && !!chat.externalUser;
  return (
    chat.owner === auth.user?.id &&
    !chat.reported &&
    (isDirect || ['web', 'api', 'import'].includes(chat.channel))
  );
}

/** The page that lists chats. A chat's own page lies under it. */
export function listPath(scope: Scope): string {
  return scope === 'all' ? '/chats' : '/history';
}

/** A path with those of the parameters that have a value. */
export function withQuery(path: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1]);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The agents that the user may see, those that only report history included. */
export function useAgents() {
  const list = useRecords<Agent>('agents');
  return {
    get all() {
      return list.data?.toSorted((a, b) => a.name.localeCompare(b.name));
    },
    find: (id: string) => list.data?.find((agent) => agent.id === id),
  };
}
