<script lang="ts">
  import type { Snippet } from 'svelte';
  import { withBase } from '../lib/base';
  import { router } from '../lib/router.svelte';
  import TopBar from './TopBar.svelte';

  interface Props {
    title: string;
    /** Links to the pages of the same section. */
    tabs?: { href: string; label: string }[];
    /** Makes room for tables and charts. */
    wide?: boolean;
    actions?: Snippet;
    children: Snippet;
  }

  let { title, tabs, wide, actions, children }: Props = $props();

  // On a phone, the open tab can lie past the edge.
  const reveal = (tab: HTMLElement) => tab.scrollIntoView({ block: 'nearest', inline: 'center' });
</script>

<TopBar {title} children={actions} />
{#if tabs}
  <nav aria-label={title} class={{ wide }}>
    {#each tabs as { href, label } (href)}
      {const open = $derived(router.path === href)}
      <a href={withBase(href)} aria-current={open ? 'page' : undefined} {@attach open && reveal}>{label}</a>
    {/each}
  </nav>
{/if}
<div class={['stack content', { wide }]}>{@render children()}</div>

<style>
  nav,
  .content {
    --width: var(--column);
    padding-inline: max(1.25rem, (100% - var(--width)) / 2);
  }

  .wide {
    --width: 70rem;
  }

  nav {
    display: flex;
    flex: none;
    gap: 1.4rem;
    overflow-x: auto;
    box-shadow: inset 0 -1px var(--border);
  }

  a {
    padding: 0.6rem 0;
    border-bottom: 2px solid transparent;
    color: var(--text-muted);
    font-size: var(--text-sm);
    font-weight: 500;
    text-decoration: none;
    white-space: nowrap;
    outline-offset: -2px;
  }

  a:hover,
  a[aria-current] {
    color: var(--text);
  }

  a[aria-current] {
    border-color: var(--accent);
  }

  .content {
    position: relative;
    flex: 1;
    padding-block: 1.5rem 3rem;
    overflow-y: auto;
  }

  .content > :global(*) {
    flex-shrink: 0;
  }
</style>
