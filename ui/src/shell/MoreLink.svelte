<!-- @component The quiet line at the end of one of the sidebar's lists, which leads to the rest of it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Button from '../components/Button.svelte';

  let { children, ...action }: { href?: string; onclick?: () => void; children: Snippet } = $props();
</script>

<div><Button small variant="ghost" {...action} {children} /></div>

<style>
  div > :global(.button.ghost) {
    justify-content: start;
    width: 100%;
    color: var(--text-muted);
    font-weight: 400;
  }
</style>
