<!-- @component What a user wrote, as plain text, with its files above and `children` below. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { text, files, children }: { text: string; files?: Snippet; children: Snippet } = $props();
</script>

<div class="bubble">
  {#if files}<div class="row files">{@render files()}</div>{/if}
  {#if text}<p dir="auto">{text}</p>{/if}
  <div class="row below">{@render children()}</div>
</div>

<style>
  .bubble {
    display: flex;
    flex-direction: column;
    align-items: flex-end;
    gap: 0.2rem;
  }

  .row {
    justify-content: flex-end;
    max-width: 100%;
  }

  .files {
    flex-wrap: wrap;
    align-items: flex-end;
    margin-bottom: 0.2rem;
  }

  .below {
    flex-wrap: wrap;
    gap: 0.1rem;
    min-height: calc(var(--control) - 0.45rem);
  }

  p {
    max-width: 85%;
    padding: 0.55rem 0.95rem;
    border-radius: var(--radius-lg);
    border-end-end-radius: var(--radius-sm);
    background: var(--accent-soft);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
