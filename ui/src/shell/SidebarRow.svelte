<!-- @component A chat's or a folder's line, with a mark if one of `chats` is busy, and a menu under the pointer. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import WaitingMark from '../chat/WaitingMark.svelte';
  import type { Session } from '../lib/api';
  import { t } from '../lib/i18n';
  import { store } from '../sync';

  interface Props {
    chats: Session[];
    current?: boolean;
    children: Snippet;
    menu?: Snippet;
  }

  let { chats, current, children, menu }: Props = $props();
</script>

<div class={['row', { current }]}>
  {@render children()}
  {#if chats.some(({ waiting }) => waiting)}
    <WaitingMark />
  {:else if chats.some(({ id }) => store.isReplying(id))}
    <span class="dot" role="img" aria-label={t('Replying')}></span>
  {/if}
  <span class="menu">{@render menu?.()}</span>
</div>

<style>
  div {
    position: relative;
    gap: 0;
    height: calc(var(--control) - 0.125rem);
    padding-inline-end: 0.15rem;
    border-radius: var(--radius);
  }

  div:hover {
    background: var(--bg-hover);
  }

  div.current {
    background: var(--bg-active);
  }

  .dot {
    flex: none;
    width: 0.45rem;
    height: 0.45rem;
    margin-inline: 0.3rem 0.55rem;
    border-radius: 50%;
    background: var(--accent);
    animation: pulse 1.2s infinite;
  }

  .menu {
    display: flex;
  }

  @media (hover: hover) {
    div:not(:hover, :focus-within) .menu:not(:has(:global([aria-expanded='true']))) {
      width: 0;
      overflow: hidden;
    }
  }
</style>
