<script lang="ts">
  import type { Snippet } from 'svelte';
  import { t } from '../../../lib/i18n';

  /** `invalid` unfolds it, so that no error is hidden. */
  let { invalid, children }: { invalid: boolean; children: Snippet } = $props();

  let open = $state(false);
  $effect(() => {
    if (invalid) open = true;
  });
</script>

<details bind:open>
  <summary class="muted">{t('Advanced')}</summary>
  <div class="stack">{@render children()}</div>
</details>

<style>
  summary {
    width: fit-content;
    padding-block: 0.15rem;
    cursor: pointer;
  }

  div {
    margin-top: 0.75rem;
  }

  div :global(textarea) {
    font-family: var(--font-mono);
  }
</style>
