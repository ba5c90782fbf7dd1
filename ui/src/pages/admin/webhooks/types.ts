import type { BaseRecord, DateString } from '../../../lib/api';
import { t } from '../../../lib/i18n';

export const eventLabels = {
  'reply.finished': () => t('A reply has ended'),
  'tool_call.pending': () => t('A tool call waits for approval'),
  'feedback.created': () => t('Someone has rated a message'),
};

export type EventType = keyof typeof eventLabels;

export interface Webhook extends BaseRecord {
  url: string;
  events: EventType[];
}

export interface Delivery extends BaseRecord {
  webhook: string;
  event: EventType;
  payload: unknown;
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  nextAttemptAt: DateString;
  error: string;
}

/** Without its scheme, password and query, which tell a reader little and may be secret. */
export const nameOf = ({ url }: Webhook) => url.replace(/^\w+:\/\/([^/]*@)?|[?#].*/g, '');
