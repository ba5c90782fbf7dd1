<!-- @component A choice of any number of options. A long list can be searched. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import Field from '../../components/Field.svelte';
  import Fieldset from '../../components/Fieldset.svelte';
  import { t } from '../../lib/i18n';

  interface Props {
    legend: string;
    options: { id: string; name: string; detail?: string }[];
    /** The ids that are ticked. */
    chosen: string[];
    hint?: string;
    error?: string;
  }

  let { legend, options, chosen = $bindable(), hint, error = '' }: Props = $props();

  const longestWithoutSearch = 8;

  let search = $state('');

  const ticked = $derived(new Set(chosen));
  const matching = $derived(
    options
      .filter(({ name, detail = '' }) =>
        `${name} ${detail}`.toLowerCase().includes(search.trim().toLowerCase()),
      )
      .sort((a, b) => a.name.localeCompare(b.name)),
  );

  // Not bind:group, which would forget the ticks that a search has hidden.
  function tick(id: string, on: boolean) {
    chosen = on ? [...chosen, id] : chosen.filter((other) => other !== id);
  }
</script>

<Fieldset {legend}>
  {#if options.length > longestWithoutSearch}
    <Field
      label={t('Search')}
      hideLabel
      type="search"
      placeholder={t('Search')}
      bind:value={search}
      onkeydown={(event) => event.key === 'Enter' && event.preventDefault()}
    />
  {/if}
  <div>
    {#each matching as { id, name, detail } (id)}
      <label class="row">
        <input type="checkbox" bind:checked={() => ticked.has(id), (on) => tick(id, on)} />
        <span class="truncate">{name} <span class="muted">{detail}</span></span>
      </label>
    {:else}
      {#if search}<p class="muted">{t('Nothing matches.')}</p>{/if}
    {/each}
  </div>
  {#if hint}<p class="muted">{hint}</p>{/if}
  <Alert message={error} />
</Fieldset>

<style>
  div {
    max-height: 16rem;
    margin-top: 0.25rem;
    overflow-y: auto;
  }

  label {
    padding-block: 0.25rem;
    cursor: pointer;
  }
</style>
