/** "1 chat", "1,200 chats". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A length of time in the largest unit that states it exactly. */
export function duration(seconds: number): string {
  const units = { day: 86_400, hour: 3600, minute: 60 };
  const [unit, size] = Object.entries(units).find(([, size]) => seconds && seconds % size === 0) ?? [
    'second',
    1,
  ];
  return counted(seconds / size, unit);
}

/** The conditions of a filter that `match=any` joins with "or". */
export function verdictsOf(filter: URLSearchParams): string[] {
  const { rating, sentiment, resolved, topic } = Object.fromEntries(filter);
  return [
    { '1': 'thumbs-up', '-1': 'thumbs-down' }[rating ?? ''],
    sentiment,
    { true: 'resolved', false: 'unresolved' }[resolved ?? ''],
    topic && `about ${topic}`,
  ].filter((verdict): verdict is string => !!verdict);
}

/** Says what a filter picks, such as "Everyone’s chats: thumbs-down or unresolved". */
export function describeFilter(query: string): string {
  const filter = new URLSearchParams(query);
  const { scope, owner, match, q, channel, agent, workspace, archived, reply, from, to, ...rest } =
    Object.fromEntries(filter);
  const { replyAgent, replyFrom, replyTo, externalUser, key } = rest;
  const conditions = [
    verdictsOf(filter).join(match === 'any' ? ' or ' : ' and '),
    q && `containing “${q}”`,
    externalUser && `with ${externalUser}`,
    key && 'of one API key',
    Object.keys(rest).some((name) => name.startsWith('metadata.')) && 'with certain metadata',
    channel && `on ${channel}`,
    agent && 'of one agent',
    workspace && 'in one workspace',
    archived === 'true' && 'archived',
    reply && `with a ${reply} reply`,
    replyAgent && 'with a reply by one agent',
    (from || to || replyFrom || replyTo) && 'within fixed dates',
  ].filter(Boolean);
  const scoped = scope === 'all' ? 'Everyone’s chats' : 'My chats';
  const whose = owner ? 'One person’s chats' : scoped;
  return conditions.length ? `${whose}: ${conditions.join(', ')}` : whose;
}
