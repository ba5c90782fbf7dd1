<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';

  let { label, children }: { label: string; children: Snippet } = $props();

  let open = $state(false);
</script>

<details bind:open class="muted">
  <summary class="row">{label}<ChevronRight size={14} /></summary>
  {#if open}<div>{@render children()}</div>{/if}
</details>

<style>
  details {
    margin-bottom: 0.4rem;
  }

  summary {
    gap: 0.25rem;
    width: fit-content;
    padding-block: 0.2rem;
    border-radius: var(--radius-sm);
    cursor: pointer;
  }

  summary::-webkit-details-marker {
    display: none;
  }

  summary:hover {
    color: var(--text);
  }

  [open] summary :global(svg) {
    rotate: calc(90deg * var(--forward));
  }

  div {
    margin-block: 0.3rem 0.75rem;
    padding-inline-start: 0.9rem;
    border-inline-start: 2px solid var(--border);
  }
</style>
