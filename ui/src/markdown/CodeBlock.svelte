<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import { copyText } from '../lib/clipboard';
  import { t } from '../lib/i18n';
  import { highlighter } from './lazy';
  import { steadyText } from './steadyText';

  /** `info` is whatever follows the opening fence. Its first word names the language. */
  let { code, info }: { code: string; info: string } = $props();

  const language = $derived(info.split(/\s/, 1)[0] ?? '');

  const RECOLOUR_MS = 200;
  const NOTE_MS = 1500;

  let pre: HTMLElement;
  /** For a moment after a press: whether the code was copied. */
  let copied = $state<boolean>();
  const Icon = $derived(copied ? Check : Copy);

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

  async function copy() {
    copied = await copyText(code).then(
      () => true,
      () => false,
    );
    setTimeout(() => (copied = undefined), NOTE_MS);
  }
</script>

<div class="code-block">
  <div class="code-bar">
    <span>{info}</span>
    <button type="button" onclick={copy} aria-live="polite">
      <Icon size={14} />
      {#if copied === undefined}{t('Copy code')}{:else}{copied ? t('Copied') : t('Could not copy')}{/if}
    </button>
  </div>
  <!-- eslint-disable svelte/no-at-html-tags -- highlight.js escapes its input -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (long lines scroll, also by keyboard) -->
  <pre bind:this={pre} tabindex="0"><code
      >{@html coloured.html}<span {@attach steadyText(code.slice(coloured.code.length))}></span></code
    ></pre>
</div>
