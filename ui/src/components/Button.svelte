<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { HTMLAnchorAttributes, HTMLButtonAttributes } from 'svelte/elements';
  import { withBase } from '../lib/base';

  type Props = HTMLButtonAttributes &
    Pick<HTMLAnchorAttributes, 'href' | 'download' | 'target'> & {
      variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
      small?: boolean;
      /** Its action is under way, so it takes no further click. */
      busy?: boolean;
      icon?: LucideIcon;
    };

  let { variant = 'secondary', small, busy, disabled, href, icon: Icon, children, ...rest }: Props = $props();
</script>

<svelte:element
  this={href ? 'a' : 'button'}
  {...href ? { href: withBase(href) } : { type: 'button', disabled: disabled || busy }}
  {...rest}
  class={['button', variant, { small }, rest.class]}
  aria-busy={busy}
>
  {#if Icon}<Icon size={small ? 14 : 16} />{/if}
  {@render children?.()}
</svelte:element>

<style>
  .button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 0.45em;
    min-height: var(--control);
    padding: 0 0.9rem;
    border: 1px solid transparent;
    border-radius: var(--radius);
    color: var(--text);
    font-size: var(--text-sm);
    font-weight: 500;
    text-decoration: none;
    white-space: nowrap;
  }

  .small {
    min-height: calc(var(--control) - 0.4rem);
    padding: 0 0.65rem;
    font-size: 0.8125rem;
  }

  .secondary {
    border-color: var(--border-strong);
    background: var(--bg-raised);
  }

  .primary {
    background: var(--accent);
    color: var(--on-accent);
  }

  .danger {
    background: var(--danger);
    color: var(--bg);
  }

  .primary:hover:not(:disabled) {
    background: var(--accent-hover);
  }

  :is(.secondary, .ghost):hover:not(:disabled) {
    background: var(--bg-hover);
  }

  [aria-busy='true'] {
    cursor: progress;
  }
</style>
