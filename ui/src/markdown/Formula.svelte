<script lang="ts">
  import { typesetter } from './lazy';

  let { tex, display }: { tex: string; display: boolean } = $props();

  // Its block is parsed again with every token; the formula is typeset again only if it has changed.
  const source = $derived(tex);
  const displayMode = $derived(display);
  const html = $derived(typesetter()?.typeset(source, displayMode));
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a wide formula scrolls, also by keyboard) -->
<span class={['formula', { display }]} dir="ltr" tabindex={display ? 0 : undefined}>
  <!-- eslint-disable-next-line svelte/no-at-html-tags -- KaTeX escapes its input -->
  {#if html}{@html html}{:else}<code>{tex}</code>{/if}
</span>
