<!-- @component A chat's checkbox, which covers its row. The list around it needs `data-selectable`. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { untrack } from 'svelte';
  import type { Selection } from './selection.svelte';

  let { selection, id, title }: { selection: Selection; id: string; title: string } = $props();

  /** The control that began the selection has gone, so the first checkbox takes its focus. */
  function takeFocus(box: HTMLElement) {
    const isFirst = untrack(() => selection.tabStop === id);
    if (isFirst && document.activeElement === document.body) box.focus();
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const list = event.currentTarget.closest('[data-selectable]')!;
    const boxes = [...list.querySelectorAll<HTMLElement>('[data-select-box]')];
    boxes[boxes.indexOf(event.currentTarget) + step]?.focus();
  }
</script>

<span class="mark" aria-hidden="true">
  {#if selection.has(id)}<Check size={12} strokeWidth={3} />{/if}
</span>
<input
  type="checkbox"
  data-select-box
  aria-label={title}
  checked={selection.has(id)}
  tabindex={selection.tabStop === id ? 0 : -1}
  onclick={(event) => selection.toggle(id, event.shiftKey)}
  {onkeydown}
  {@attach takeFocus}
/>

<style>
  /* A label would do for the rest of the row, but Firefox ignores a click on one while Shift is held. */
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    border-radius: var(--radius);
    outline-offset: -2px;
    appearance: none;
    cursor: pointer;
  }

  .mark {
    display: grid;
    flex: none;
    place-items: center;
    width: 1rem;
    height: 1rem;
    border: 1px solid var(--text-muted);
    border-radius: 4px;
  }

  .mark:has(+ :checked) {
    border-color: var(--accent);
    background: var(--accent);
    color: var(--on-accent);
  }
</style>
