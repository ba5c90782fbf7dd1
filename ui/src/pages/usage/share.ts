import type { BudgetStatus } from '../../lib/api';
import { formatNumber } from '../../lib/i18n';

/** It is rounded down, so that 100% means used up. */
export function formatShare({ used, limit }: BudgetStatus): string {
  return formatNumber(Math.floor((100 * used) / limit) / 100, { style: 'percent' });
}
