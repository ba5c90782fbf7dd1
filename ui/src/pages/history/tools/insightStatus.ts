import type { DateString } from '../../../lib/api';
import { plural, t } from '../../../lib/i18n';
import { formatDate } from '../../../lib/time';
import { duration } from './words';

export interface InsightStatus {
  enabled: boolean;
  /** The chosen agent's id, or empty for the default one. */
  agent: string;
  /** The name of the agent that writes insights, or empty if none can. */
  writer: string;
  intervalSeconds: number;
  cooldownSeconds: number;
  backlog: Record<'due' | 'active' | 'failing' | 'short' | 'internal' | 'done', number>;
  failures: { session: string; title: string; error: string; retryAt: DateString }[];
  running: boolean;
  run: {
    startedAt: DateString;
    chats: number;
    written: number;
    failed: number;
    stopped: boolean;
    error: string;
  } | null;
}

/** What the batch is doing, or why it has nothing to show. */
export function explain(status: InsightStatus, hasModel: boolean): string {
  const { writer, running, run, enabled, backlog, ...times } = status;
  if (!writer && hasModel) return t('The agent for insights can no longer reply. Choose another.');
  if (!writer) return t('Insights need a model, and none is connected yet.');
  if (running && run?.chats)
    return t('{writer} is writing: {done} of {total} done.', {
      writer,
      done: run.written + run.failed,
      total: run.chats,
    });
  if (running) return t('{writer} is starting.', { writer });
  if (backlog.due && enabled)
    return t('{writer} takes up to 25 chats every {duration}.', {
      writer,
      duration: duration(times.intervalSeconds),
    });
  if (backlog.due)
    return t('Automatic insights are off, since they cost tokens. Turn them on, or run one batch.');
  if (backlog.failing)
    return plural(backlog.failing, 'The model failed on {count} chat.', 'The model failed on {count} chats.');
  if (backlog.active)
    return t('A chat gets insights once it has been quiet for {duration}.', {
      duration: duration(times.cooldownSeconds),
    });
  if (backlog.done) return t('Every chat that qualifies has its insights.');
  if (backlog.short)
    return t('No chat has three user messages yet. You can summarize a shorter one from its page.');
  return backlog.internal
    ? t('Internal and imported chats get insights only from their own page.')
    : t('There are no chats yet.');
}

export function describeRun({
  startedAt,
  written,
  failed,
  stopped,
}: NonNullable<InsightStatus['run']>): string {
  const outcome = [
    t('{count} written', { count: written }),
    failed && t('{count} failed', { count: failed }),
    stopped && t('stopped'),
  ].filter(Boolean);
  return t('Last batch, {date}: {outcome}.', { date: formatDate(startedAt), outcome: outcome.join(', ') });
}
