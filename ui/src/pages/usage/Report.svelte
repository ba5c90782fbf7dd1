<!-- @component The usage of a period: one user's, or without `user` everyone's. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Select from '../../components/Select.svelte';
  import { formatNumber, plural, t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { now } from '../../lib/time';
  import DayColumns from './DayColumns.svelte';
  import { lastDays, month } from './periods';
  import Ranking from './Ranking.svelte';
  import TotalsCard from './TotalsCard.svelte';
  import { formatAmount, nameOf, type Total, type Unit } from './usage';
  import { useTotals } from './useTotals.svelte';

  let { user }: { user?: string } = $props();

  const periods = $derived([
    { value: 'month', label: t('This month'), ...month(0, now()) },
    { value: 'lastMonth', label: t('Last month'), ...month(1, now()) },
    ...[7, 30, 90, 365].map((days) => ({
      value: `${days}`,
      label: plural(days, 'Last {count} day', 'Last {count} days'),
      ...lastDays(days, now()),
    })),
  ]);
  const period = $derived(periods.find(({ value }) => value === router.query.get('period')) ?? periods[0]!);
  const chosen = $derived(user ? '' : (router.query.get('user') ?? ''));

  const filter = () => ({ from: period.from, to: period.to, user: user ?? chosen });
  const days = useTotals('day', filter);
  const people = useTotals('user', filter);
  const agents = useTotals('agent', filter);
  const keys = useTotals('key', filter);

  const sum = (field: Exclude<keyof Total, 'id' | 'name'>) =>
    (days.items ?? []).reduce((total, day) => total + day[field], 0);

  let chosenUnit = $state<Unit>();
  const hasCost = $derived(sum('cost') > 0);
  const unit = $derived(hasCost ? (chosenUnit ?? 'cost') : 'tokens');
  const units = $derived([
    { value: 'cost', label: t('Cost') },
    { value: 'tokens', label: t('Tokens') },
  ] as const);
  const figures = $derived([
    [t('Cost'), formatAmount(sum('cost'), 'cost')],
    [t('Input tokens'), formatAmount(sum('inputTokens'), 'tokens')],
    [t('Output tokens'), formatAmount(sum('outputTokens'), 'tokens')],
    [t('Calls to models'), formatNumber(sum('calls'))],
  ]);
</script>

<div class="row choices">
  <Select
    label={t('Period')}
    hideLabel
    options={periods}
    bind:value={() => period.value, (value) => router.setQuery('period', value)}
  />
  {#if hasCost}
    <Select
      label={t('Measure|noun')}
      hideLabel
      options={units}
      bind:value={() => unit, (value) => (chosenUnit = value)}
    />
  {/if}
  {#if chosen}
    {const person = $derived(people.items?.find(({ id }) => id === chosen))}
    <Button icon={X} onclick={() => router.setQuery('user', null)}>
      {person ? t('Only {name}', { name: nameOf(person, 'user') }) : t('One person')}
    </Button>
  {/if}
</div>

{#if !days.items}
  <Alert message={days.error} />
{:else if !days.items.length}
  <p class="card muted">{t('No model was called in this period.')}</p>
{:else}
  <div class="stack report">
    <dl>
      {#each figures as [label, figure] (label)}
        <div class="card">
          <dt class="muted">{label}</dt>
          <dd>{figure}</dd>
        </div>
      {/each}
    </dl>
    <TotalsCard title={t('By day (UTC)')} totals={days}>
      {#snippet children(items)}<DayColumns {items} {period} {unit} />{/snippet}
    </TotalsCard>
    {#if !user && !chosen}
      <TotalsCard title={t('By person')} totals={people}>
        {#snippet children(items)}
          <Ranking {items} by="user" {unit} onchoose={({ id }) => router.setQuery('user', id)} />
        {/snippet}
      </TotalsCard>
    {/if}
    <div class="halves">
      <TotalsCard title={t('By agent')} totals={agents}>
        {#snippet children(items)}<Ranking {items} by="agent" {unit} />{/snippet}
      </TotalsCard>
      <TotalsCard title={t('By key')} totals={keys}>
        {#snippet children(items)}<Ranking {items} by="key" {unit} />{/snippet}
      </TotalsCard>
    </div>
    {#if sum('estimatedCalls')}
      <p class="muted">
        {plural(
          sum('estimatedCalls'),
          '{count} call is estimated, since it broke off or its provider reported no tokens.',
          '{count} calls are estimated, since they broke off or their provider reported no tokens.',
        )}
      </p>
    {/if}
  </div>
{/if}

<style>
  .choices {
    flex-wrap: wrap;
  }

  .report {
    container-type: inline-size;
  }

  dl,
  .halves {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
    gap: 1rem;
    margin: 0;
  }

  .halves {
    grid-template-columns: 1fr 1fr;
  }

  dl .card {
    display: grid;
    align-content: space-between;
    padding-block: 0.9rem;
  }

  dd {
    margin: 0;
    font-size: var(--text-xl);
    font-weight: 600;
  }

  @container (width < 46rem) {
    .halves {
      grid-template-columns: minmax(0, 1fr);
    }
  }

  @container (width < 36rem) {
    dl {
      grid-template-columns: 1fr 1fr;
    }
  }
</style>
