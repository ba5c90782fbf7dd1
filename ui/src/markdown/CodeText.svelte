<script lang="ts">
  import { highlighter } from './lazy';
  import { steadyText } from './steadyText';

  let { code, language }: { code: string; language: string } = $props();

  const RECOLOUR_MS = 200;

  let pre: HTMLElement;

  // Colour trails the text: what arrived since the last pass is shown plain after it.
  let lastPass = $state.raw({ code: '', html: '' });
  const coloured = $derived(code.startsWith(lastPass.code) ? lastPass : { code: '', html: '' });
  let timer: number | undefined;

  $effect(() => {
    if (language && highlighter() && coloured.code !== code) {
      timer ??= window.setTimeout(recolour, coloured.code ? RECOLOUR_MS : 0);
    }
  });
  $effect(() => () => clearTimeout(timer));

  function recolour() {
    timer = undefined;
    const selection = getSelection();
    // Colouring replaces the elements, and a selection would go with them.
    if (selection && !selection.isCollapsed && selection.containsNode(pre, true)) {
      timer = window.setTimeout(recolour, RECOLOUR_MS);
      return;
    }
    const html = highlighter()?.highlight(code, language);
    if (html) lastPass = { code, html };
  }
</script>

<!-- eslint-disable svelte/no-at-html-tags -- highlight.js escapes its input -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex (long lines scroll, also by keyboard) -->
<pre bind:this={pre} tabindex="0"><code
    >{@html coloured.html}<span {@attach steadyText(code.slice(coloured.code.length))}></span></code
  ></pre>
