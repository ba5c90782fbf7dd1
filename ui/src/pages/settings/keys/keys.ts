import type { Agent, DateString } from '../../../lib/api';
import { t } from '../../../lib/i18n';
import { formatDate, parseDate } from '../../../lib/time';

export const keysPath = '/api/chat/keys';

export interface Key {
  id: string;
  name: string;
  /** Its start and its last characters. */
  hint: string;
  /** Ids. None means all. */
  agents: string[];
  visitors: boolean;
  expiresAt: DateString;
  lastUsedAt: DateString;
}

/** A key in the one answer that has its secret. */
export interface IssuedKey extends Key {
  key: string;
}

export function hasExpired({ expiresAt }: Key, now: number): boolean {
  return !!expiresAt && parseDate(expiresAt).getTime() <= now;
}

/** Says what a key may use, and when it was last used and ends. */
export function describeKey(key: Key, agents: Agent[], now: number): string {
  const names = key.agents.map((id) => agents.find((agent) => agent.id === id)?.name ?? t('A deleted agent'));
  const date = formatDate(key.expiresAt);
  return [
    key.hint,
    names.join(', ') || t('All agents'),
    key.lastUsedAt ? t('Last used {date}', { date: formatDate(key.lastUsedAt) }) : t('Never used'),
    key.expiresAt && (hasExpired(key, now) ? t('Expired {date}', { date }) : t('Expires {date}', { date })),
  ]
    .filter(Boolean)
    .join(' · ');
}
