<!-- @component A period's days as columns. Pointing at one, or tapping it, shows its figure. -->
<script lang="ts">
  import { formatDateTime, t } from '../../lib/i18n';
  import { datesIn, type Period } from './periods';
  import { amountOf, formatAmount, type Total, type Unit } from './usage';

  let { items, period, unit }: { items: Total[]; period: Period; unit: Unit } = $props();

  let pointed = $state<string>();

  const days = $derived.by(() => {
    const amounts = new Map(items.map((total) => [total.id, amountOf(total, unit)]));
    return datesIn(period).map((date) => {
      const amount = amounts.get(date) ?? 0;
      const day = formatDateTime(new Date(date), { month: 'short', day: 'numeric', timeZone: 'UTC' });
      return { date, day, amount, values: { day, amount: formatAmount(amount, unit) } };
    });
  });
  const highest = $derived(days.reduce((most, day) => (day.amount > most.amount ? day : most)));
  const current = $derived(days.find(({ date }) => date === pointed));
</script>

<div class="muted chart">
  <p>{current ? t('{day}: {amount}', current.values) : t('Most on {day}: {amount}', highest.values)}</p>
  <ol dir="ltr" onmouseleave={() => (pointed = undefined)}>
    {#each days as { date, amount, values } (date)}
      <li aria-hidden={!amount} onpointerenter={() => (pointed = date)}>
        {#if amount}<i style:height="{(100 * amount) / highest.amount}%"></i>{/if}
        <span class="visually-hidden">{t('{day}: {amount}', values)}</span>
      </li>
    {/each}
  </ol>
  <p class="row" dir="ltr" aria-hidden="true"><bdi>{days[0]?.day}</bdi><bdi>{days.at(-1)?.day}</bdi></p>
</div>

<style>
  .chart {
    font-variant-numeric: tabular-nums;
  }

  ol {
    display: flex;
    height: 9rem;
    margin: 0.5rem 0 0.25rem;
    padding: 0;
    border-bottom: 1px solid var(--border-strong);
    list-style: none;
  }

  li {
    position: relative;
    display: flex;
    flex: 1;
    align-items: end;
    justify-content: center;
    min-width: 0;
  }

  li:hover {
    background: var(--bg-hover);
  }

  i {
    width: 70%;
    min-height: 2px;
    background: var(--accent);
  }

  .row {
    justify-content: space-between;
    font-size: var(--text-xs);
  }
</style>
