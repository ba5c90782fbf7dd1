import { formatList, formatNumber, t } from '../../../lib/i18n';
import { sentimentName } from '../chats';

/** A length of time in the largest unit that states it exactly. */
export function duration(seconds: number): string {
  const units = { day: 86_400, hour: 3600, minute: 60 };
  const [unit, size] = Object.entries(units).find(([, size]) => seconds && seconds % size === 0) ?? [
    'second',
    1,
  ];
  return formatNumber(seconds / size, { style: 'unit', unit, unitDisplay: 'long' });
}

/** The conditions of a filter that `match=any` joins with "or". */
export function verdictsOf(filter: URLSearchParams): string[] {
  const { rating, sentiment, resolved, topic } = Object.fromEntries(filter);
  return [
    { '1': t('thumbs-up'), '-1': t('thumbs-down') }[rating ?? ''],
    sentiment && sentimentName(sentiment).toLowerCase(),
    { true: t('resolved'), false: t('unresolved') }[resolved ?? ''],
    topic && t('about {topic}', { topic }),
  ].filter((verdict): verdict is string => !!verdict);
}

/** Says what a filter picks, such as "Everyone’s chats: thumbs-down or unresolved". */
export function describeFilter(query: string): string {
  const filter = new URLSearchParams(query);
  const { scope, owner, match, q, channel, agent, workspace, archived, reply, from, to, ...rest } =
    Object.fromEntries(filter);
  const { replyAgent, replyFrom, replyTo, externalUser, key } = rest;
  const conditions = [
    formatList(verdictsOf(filter), match === 'any' ? 'disjunction' : 'conjunction'),
    q && t('containing “{words}”', { words: q }),
    externalUser && t('with {name}', { name: externalUser }),
    key && t('of one API key'),
    Object.keys(rest).some((name) => name.startsWith('metadata.')) && t('with certain metadata'),
    channel && t('on {channel}', { channel }),
    agent && t('of one agent'),
    workspace && t('in one workspace'),
    archived === 'true' && t('archived'),
    reply && (reply === 'failed' ? t('with a failed reply') : t('with a recovered reply')),
    replyAgent && t('with a reply by one agent'),
    (from || to || replyFrom || replyTo) && t('within fixed dates'),
  ].filter(Boolean);
  const scoped = scope === 'all' ? t('Everyone’s chats') : t('My chats');
  const whose = owner ? t('One person’s chats') : scoped;
  return conditions.length ? `${whose}: ${conditions.join(', ')}` : whose;
}
