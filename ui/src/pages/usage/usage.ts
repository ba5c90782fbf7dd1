import type { BaseRecord, BudgetStatus } from '../../lib/api';
import { formatNumber, t } from '../../lib/i18n';

export type Dimension = 'user' | 'agent' | 'key' | 'day';
export type Unit = BudgetStatus['unit'];

/** The sums of one user, agent, key or day. */
export interface Total {
  id: string;
  name: string;
  calls: number;
  estimatedCalls: number;
  inputTokens: number;
  outputTokens: number;
  cost: number;
}

export interface Budget extends BaseRecord {
  user: string;
  group: string;
  key: string;
  pooled: boolean;
  period: BudgetStatus['period'];
  tokens: number;
  cost: number;
}

export interface KeyName {
  id: string;
  name: string;
  owner: string;
  visitors: boolean;
}

export function amountOf(total: Total, unit: Unit): number {
  return unit === 'cost' ? total.cost : total.inputTokens + total.outputTokens;
}

/** Costs have two decimals, or as many as it takes to show a small one. */
export function formatAmount(amount: number, unit: Unit): string {
  if (unit === 'tokens') return formatNumber(amount, { notation: 'compact', maximumFractionDigits: 1 });
  const isSmall = amount > 0 && amount < 0.01;
  return formatNumber(
    amount,
    isSmall ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );
}

export function nameOf({ id, name }: Pick<Total, 'id' | 'name'>, by: Dimension): string {
  if (name) return name;
  if (id === 'embeddings') return t('Embeddings');
  if (by === 'key') return id ? t('A revoked key') : t('Without a key');
  if (by === 'agent') return t('A deleted agent');
  if (id === 'insights') return t('Insights');
  return id === 'unlinked' ? t('Bot users without an account') : t('A deleted user');
}

export function describeLimit({ unit, period, limit }: Pick<BudgetStatus, 'unit' | 'period' | 'limit'>) {
  const amount = unit === 'cost' ? formatAmount(limit, unit) : formatNumber(limit);
  if (unit === 'cost')
    return period === 'day'
      ? t('A cost of {amount} a day', { amount })
      : t('A cost of {amount} a month', { amount });
  return period === 'day' ? t('{amount} tokens a day', { amount }) : t('{amount} tokens a month', { amount });
}
