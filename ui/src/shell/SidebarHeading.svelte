<script lang="ts">
  import type { Snippet } from 'svelte';

  /** `children` are the actions at the end of its line. */
  let { text, children }: { text: string; children?: Snippet } = $props();
</script>

<div class="row">
  <h2>{text}</h2>
  {@render children?.()}
</div>

<style>
  div {
    height: 1.75rem;
    margin-top: 0.7rem;
    padding-inline: 0.7rem 0.15rem;
  }

  h2 {
    flex: 1;
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 500;
    letter-spacing: 0;
  }
</style>
