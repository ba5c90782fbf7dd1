<!-- @component How far a budget is used, and when it resets. `name` is whoever has used that much. -->
<script lang="ts">
  import type { BudgetStatus } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { formatDate } from '../../lib/time';
  import Meter from './Meter.svelte';
  import { formatShare } from './share';

  let { status, name }: { status: BudgetStatus; name?: string } = $props();

  const share = $derived(status.used / status.limit);
  const percent = $derived(formatShare(status));
</script>

<div class="use">
  <Meter {share} color={share >= 1 ? 'var(--danger)' : status.warning ? 'var(--warning)' : undefined} />
  <p class="row muted">
    <span>
      {name ? t('{name} has used the most: {percent}', { name, percent }) : t('{percent} used', { percent })}
    </span>
    <span>{t('Resets on {date}', { date: formatDate(status.resetsAt) })}</span>
  </p>
</div>

<style>
  .use {
    margin-top: 0.5rem;
  }

  p {
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 0 1rem;
    margin-top: 0.25rem;
    overflow-wrap: anywhere;
  }
</style>
