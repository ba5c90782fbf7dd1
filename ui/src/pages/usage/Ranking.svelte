<!-- @component Users, agents or keys as bars, the largest first. -->
<script lang="ts">
  import Button from '../../components/Button.svelte';
  import { t } from '../../lib/i18n';
  import Meter from './Meter.svelte';
  import { amountOf, formatAmount, nameOf, type Dimension, type Total, type Unit } from './usage';

  interface Props {
    items: Total[];
    by: Dimension;
    unit: Unit;
    onchoose?: (total: Total) => void;
  }

  let { items, by, unit, onchoose }: Props = $props();

  let shown = $state(10);

  const ranked = $derived(items.toSorted((a, b) => amountOf(b, unit) - amountOf(a, unit)));
</script>

<ul>
  {#each ranked.slice(0, shown) as total (total.id)}
    <li>
      <div class="row">
        {#if onchoose}
          <button class="truncate name" onclick={() => onchoose(total)}>{nameOf(total, by)}</button>
        {:else}
          <span class="truncate name">{nameOf(total, by)}</span>
        {/if}
        <span class="muted">
          {t('{input} in, {output} out', {
            input: formatAmount(total.inputTokens, 'tokens'),
            output: formatAmount(total.outputTokens, 'tokens'),
          })}
        </span>
        {#if total.cost}<strong>{formatAmount(total.cost, 'cost')}</strong>{/if}
      </div>
      <Meter share={amountOf(total, unit) / amountOf(ranked[0]!, unit)} />
    </li>
  {/each}
</ul>
{#if ranked.length > shown}
  <div><Button small onclick={() => (shown *= 5)}>{t('Show more')}</Button></div>
{/if}

<style>
  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.6rem;
    margin: 0;
    padding: 0;
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
    list-style: none;
  }

  .row {
    gap: 0.75rem;
    line-height: 1.75;
    white-space: nowrap;
  }

  .name {
    flex: 1;
    text-align: start;
  }

  button:hover {
    text-decoration: underline;
  }

  strong {
    font-weight: 500;
  }
</style>
