import type { DateString } from '../../../lib/api';
import { formatDate } from '../../../lib/time';
import { counted, duration } from './words';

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
  if (!writer && hasModel) return 'The agent for insights can no longer reply. Choose another.';
  if (!writer) return 'Insights need a model, and none is connected yet.';
  if (running && run?.chats) return `${writer} is writing: ${run.written + run.failed} of ${run.chats} done.`;
  if (running) return `${writer} is starting.`;
  if (backlog.due && enabled)
    return `${writer} takes up to 25 chats every ${duration(times.intervalSeconds)}.`;
  if (backlog.due)
    return 'Automatic insights are off, since they cost tokens. Turn them on, or run one batch.';
  if (backlog.failing) return `The model failed on ${counted(backlog.failing, 'chat')}.`;
  if (backlog.active)
    return `A chat gets insights once it has been quiet for ${duration(times.cooldownSeconds)}.`;
  if (backlog.done) return 'Every chat that qualifies has its insights.';
  if (backlog.short)
    return 'No chat has three user messages yet. You can summarize a shorter one from its page.';
  return backlog.internal
    ? 'Internal and imported chats get insights only from their own page.'
    : 'There are no chats yet.';
}

export function describeRun({
  startedAt,
  written,
  failed,
  stopped,
}: NonNullable<InsightStatus['run']>): string {
  const outcome = [`${written} written`, failed && `${failed} failed`, stopped && 'stopped'].filter(Boolean);
  return `Last batch, ${formatDate(startedAt)}: ${outcome.join(', ')}.`;
}
