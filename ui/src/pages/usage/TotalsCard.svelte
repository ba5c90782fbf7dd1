<!-- @component One report, under its title and with its download. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import type { Snippet } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import { t } from '../../lib/i18n';
  import type { Total } from './usage';
  import type { Totals } from './useTotals.svelte';

  let { title, totals, children }: { title: string; totals: Totals; children: Snippet<[Total[]]> } = $props();

  const id = $props.id();
</script>

<section class="card stack" aria-labelledby={id} aria-busy={totals.loading}>
  <header class="row">
    <h3 {id}>{title}</h3>
    <Button small icon={Download} aria-describedby={id} onclick={totals.download}>{t('CSV')}</Button>
  </header>
  <Alert message={totals.error} />
  {#if totals.items}{@render children(totals.items)}{/if}
</section>

<style>
  section {
    min-width: 0;
  }

  h3 {
    flex: 1;
    font-size: 0.9375rem;
  }
</style>
