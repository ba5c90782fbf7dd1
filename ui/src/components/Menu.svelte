<script lang="ts" module>
  import type { LucideIcon } from '@lucide/svelte';

  export interface MenuItem {
    label: string;
    /** A second, quieter line. */
    detail?: string;
    icon?: LucideIcon;
    /** Set on every item of a choice: true for the chosen one. */
    checked?: boolean;
    danger?: boolean;
    /** Draws a line above the item. */
    divided?: boolean;
    run: () => void;
  }
</script>

<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import type { Snippet } from 'svelte';
  import { language } from '../lib/i18n';
  import IconButton from './IconButton.svelte';

  interface Props {
    label: string;
    items: MenuItem[];
    small?: boolean;
    /** The button's icon, in place of the three dots. */
    icon?: LucideIcon;
    /** The button's content, in place of the three dots. */
    children?: Snippet;
  }

  let { label, items, small, icon = Ellipsis, children }: Props = $props();

  const id = $props.id();
  const margin = 6;
  let open = $state(false);
  const trigger = $derived({ popovertarget: id, 'aria-haspopup': 'menu', 'aria-expanded': open } as const);

  function place(list: HTMLElement) {
    const popover = list.parentElement!;
    const anchor = popover.previousElementSibling!.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = popover;
    const fitsBelow = anchor.bottom + height + 2 * margin < innerHeight;
    const startsAtLeft = language().isRightToLeft
      ? anchor.right - width < margin
      : anchor.left + width + margin < innerWidth;
    const left = startsAtLeft ? anchor.left : anchor.right - width;
    popover.style.left = `${Math.max(margin, left)}px`;
    popover.style.top = `${Math.max(margin, fitsBelow ? anchor.bottom + margin : anchor.top - height - margin)}px`;
    (list.querySelector<HTMLElement>('[aria-checked=true]') ?? list.querySelector('button'))?.focus();
  }

  function close() {
    document.getElementById(id)?.hidePopover();
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (event.key === 'Tab') return close();
    if (event.key === 'Escape') return event.stopPropagation();
    const buttons = [...event.currentTarget.querySelectorAll('button')];
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    buttons.at(next)?.focus();
  }
</script>

{#if children}
  <button type="button" class="row trigger" aria-label={label} {...trigger}>{@render children()}</button>
{:else}
  <IconButton {icon} {label} {small} {...trigger} />
{/if}
<div {id} popover="auto" class={{ open }} ontoggle={(event) => (open = event.newState === 'open')}>
  {#if open}
    <div role="menu" aria-label={label} tabindex="-1" {onkeydown} {@attach place}>
      {#each items as item, index (index)}
        {#if item.divided}<hr />{/if}
        <button
          type="button"
          class={['row item', { danger: item.danger }]}
          role={item.checked === undefined ? 'menuitem' : 'menuitemradio'}
          aria-checked={item.checked}
          onclick={() => {
            close();
            item.run();
          }}
        >
          {#if item.icon}<item.icon size={16} />{/if}
          <span class="truncate">
            {item.label}
            {#if item.detail}<small class="truncate">{item.detail}</small>{/if}
          </span>
          {#if item.checked}<Check size={16} />{/if}
        </button>
      {/each}
    </div>
  {/if}
</div>

<style>
  .trigger {
    gap: 0.4rem;
    min-width: 0;
    min-height: var(--control);
    padding: 0 0.55rem;
    border-radius: var(--radius);
    font-size: var(--text-sm);
    text-align: start;
  }

  .trigger:hover,
  .item:hover,
  .item:focus-visible {
    background: var(--bg-hover);
  }

  [popover] {
    inset: auto;
    width: max-content;
    min-width: 12rem;
    max-width: min(20rem, 100vw - 12px);
    max-height: min(30rem, 100dvh - 12px);
    margin: 0;
    padding: 0.3rem;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--bg-raised);
    box-shadow: var(--shadow-lg);
    color: var(--text);
  }

  [popover]:not(.open) {
    visibility: hidden;
  }

  .item {
    gap: 0.6rem;
    width: 100%;
    min-height: var(--control);
    padding: 0.3rem 0.6rem;
    border-radius: var(--radius-sm);
    font-size: var(--text-sm);
    font-weight: 400;
    text-align: start;
    outline-offset: -2px;
  }

  .item span {
    flex: 1;
  }

  small {
    display: block;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  .danger {
    color: var(--danger);
  }

  hr {
    margin: 0.3rem -0.3rem;
    border: 0;
    border-top: 1px solid var(--border);
  }
</style>
