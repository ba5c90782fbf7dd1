<!-- @component Tells of the budget that is nearest to its limit, from 80% until it resets. -->
<script lang="ts">
  import type { BudgetStatus } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import { formatDate, now, parseDate } from '../../lib/time';
  import { useQuery } from '../../sync/query.svelte';
  import { formatShare } from './share';

  /** `loaded` came with the app's state, which is not loaded again after every reply. */
  let { loaded }: { loaded: BudgetStatus[] } = $props();

  const budgets = useQuery<{ items: BudgetStatus[] }>(
    () => '/api/chat/budgets',
    () => 'mine',
  );

  const shareOf = ({ used, limit }: BudgetStatus) => Math.min(used / limit, 1);
  const nearest = $derived(
    (budgets.data?.items ?? loaded)
      .filter(({ warning, resetsAt }) => warning && +parseDate(resetsAt) > now())
      .sort((a, b) => shareOf(b) - shareOf(a) || b.resetsAt.localeCompare(a.resetsAt))[0],
  );

  function describe(status: BudgetStatus): string {
    const values = { percent: formatShare(status), date: formatDate(status.resetsAt) };
    if (shareOf(status) < 1)
      return status.pooled
        ? t('{percent} of a budget that you share is used. It resets on {date}.', values)
        : t('{percent} of your budget is used. It resets on {date}.', values);
    return status.pooled
      ? t('A budget that you share is used up. It resets on {date}.', values)
      : t('Your budget is used up. It resets on {date}.', values);
  }
</script>

{#if nearest}
  <p role="status" class={{ over: shareOf(nearest) === 1 }}>
    {describe(nearest)}
    <a href={withBase('/settings/usage')}>{t('See your usage')}</a>
  </p>
{/if}

<style>
  p {
    margin-bottom: 0.5rem;
    padding: 0.5rem 0.75rem;
    border-radius: var(--radius);
    background: var(--warning-soft);
    font-size: var(--text-sm);
    text-align: center;
  }

  .over {
    background: var(--danger-soft);
  }

  a {
    color: inherit;
    white-space: nowrap;
  }
</style>
