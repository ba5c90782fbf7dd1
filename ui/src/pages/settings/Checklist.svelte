<!-- @component A choice of any number of options. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';

  interface Props {
    legend: string;
    options: { value: string; label: string }[];
    chosen: string[];
    hint?: string;
    error?: string;
  }

  let { legend, options, chosen = $bindable(), hint, error = '' }: Props = $props();

  function tick(value: string, ticked: boolean) {
    chosen = ticked ? [...chosen, value] : chosen.filter((other) => other !== value);
  }
</script>

<fieldset>
  <legend>{legend}</legend>
  {#each options as { value, label } (value)}
    <label class="row">
      <input type="checkbox" bind:checked={() => chosen.includes(value), (ticked) => tick(value, ticked)} />
      <span dir="auto">{label}</span>
    </label>
  {/each}
  {#if hint}<p class="muted">{hint}</p>{/if}
  <Alert message={error} />
</fieldset>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
    font-size: var(--text-sm);
  }

  legend {
    padding: 0 0 0.25rem;
    font-weight: 500;
  }

  label {
    width: fit-content;
    padding-block: 0.2rem;
    cursor: pointer;
  }
</style>
