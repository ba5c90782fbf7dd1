<!-- @component A line of the sidebar: a link if it has an `href`, and otherwise a button. -->
<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import { withBase } from '../lib/base';
  import { comboLabel } from '../lib/keys';
  import { router } from '../lib/router.svelte';

  interface Props extends HTMLAttributes<HTMLElement> {
    icon: LucideIcon;
    /** Without one, it needs an `aria-label`. */
    label?: string;
    href?: string;
    /** Its shortcut, which shows under the pointer. */
    combo?: string;
  }

  let { icon: Icon, label, href, combo, children, ...rest }: Props = $props();

  const isCurrent = $derived(href !== '/' && `${router.path}/`.startsWith(`${href}/`));
</script>

<svelte:element
  this={href ? 'a' : 'button'}
  {...href ? { href: withBase(href) } : { type: 'button' }}
  aria-current={isCurrent ? 'page' : undefined}
  {...rest}
  class="row link"
>
  <Icon size={17} />
  {#if label}<span class="truncate">{label}</span>{/if}
  {@render children?.()}
  {#if combo}<small>{comboLabel(combo)}</small>{/if}
</svelte:element>

<style>
  .link {
    gap: 0.65rem;
    width: 100%;
    height: calc(var(--control) - 0.125rem);
    padding: 0 0.7rem;
    border-radius: var(--radius);
    color: inherit;
    font-weight: 500;
    text-decoration: none;
    outline-offset: -2px;
  }

  .link > :global(svg) {
    color: var(--text-muted);
  }

  .link:hover {
    background: var(--bg-hover);
  }

  .link[aria-current] {
    background: var(--bg-active);
  }

  small {
    display: none;
    flex: none;
    margin-inline-start: auto;
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 400;
  }

  @media (hover: hover) {
    .link:is(:hover, :focus-visible) small {
      display: block;
    }
  }
</style>
