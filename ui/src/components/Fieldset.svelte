<!-- @component Controls that belong together, under a heading. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { legend, children }: { legend: string; children: Snippet } = $props();
</script>

<fieldset>
  <legend>{legend}</legend>
  {@render children()}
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
</style>
