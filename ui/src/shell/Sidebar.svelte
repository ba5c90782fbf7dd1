<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import Search from '@lucide/svelte/icons/search';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import Zap from '@lucide/svelte/icons/zap';
  import WaitingMark from '../chat/WaitingMark.svelte';
  import IconButton from '../components/IconButton.svelte';
  import { auth } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
  import { comboLabel } from '../lib/keys';
  import { router } from '../lib/router.svelte';
  import { sidebarLinks } from '../routes';
  import { store } from '../sync';
  import AccountMenu from './AccountMenu.svelte';
  import ChatList from './ChatList.svelte';
  import { layout } from './layout.svelte';
  import { keys } from './shortcuts';
  import WorkspaceMenu from './WorkspaceMenu.svelte';

  const links = $derived(sidebarLinks.filter((link) => auth.isAdmin || !link.admin));
  const closeDrawer = () => (layout.drawerOpen = false);

  function openQuickChats() {
    layout.quickChatsOpen = !layout.quickChatsOpen;
    closeDrawer();
  }
</script>

<svelte:window
  onclick={(event) => (event.target as Element).closest('a') && closeDrawer()}
  onkeydown={(event) => event.key === 'Escape' && closeDrawer()}
/>

{#if layout.narrow}<div class="backdrop" role="presentation" onclick={closeDrawer}></div>{/if}
<nav class={{ drawer: layout.narrow }} aria-label={t('Sidebar')}>
  <div class="row top">
    <WorkspaceMenu />
    <IconButton
      icon={PanelLeft}
      label={t('Hide sidebar')}
      onclick={() => layout.toggleSidebar()}
      {@attach (button: HTMLElement) => void (layout.narrow && button.focus())}
    />
  </div>
  <div class="links">
    <a href={withBase('/')} class="row link">
      <SquarePen size={17} />{t('New chat')}<small>{comboLabel(keys.newChat)}</small>
    </a>
    <button type="button" class="row link" aria-haspopup="dialog" onclick={() => (layout.searchOpen = true)}>
      <Search size={17} />{t('Search')}<small>{comboLabel(keys.search)}</small>
    </button>
    <button type="button" class="row link" aria-expanded={layout.quickChatsOpen} onclick={openQuickChats}>
      <Zap size={17} />{t('Quick chats')}
      {#if store.quickChats.some(({ waiting }) => waiting)}<WaitingMark />{/if}
      <small>{comboLabel(keys.quickChat)}</small>
    </button>
  </div>
  <!-- The pages scroll away with the chats, which a short screen would otherwise have no room for. -->
  <div class="scroller">
    {#each links as { href, label, icon: Icon } (href)}
      <a
        href={withBase(href)}
        class="row link"
        aria-current={router.path.startsWith(href) ? 'page' : undefined}
      >
        <Icon size={17} />{label()}
      </a>
    {/each}
    <ChatList />
  </div>
  <div class="account"><AccountMenu /></div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 17rem;
    border-inline-end: 1px solid var(--border);
    background: var(--bg-sunken);
    font-size: var(--text-sm);
  }

  .backdrop,
  .drawer {
    position: fixed;
    z-index: 2;
    inset: 0;
  }

  .backdrop {
    background: var(--backdrop);
  }

  .drawer {
    width: min(19rem, 85vw);
    padding-block: env(safe-area-inset-top) env(safe-area-inset-bottom);
    animation: slide 0.16s ease-out;
  }

  @keyframes slide {
    from {
      translate: calc(-100% * var(--forward));
    }
  }

  .top {
    flex: none;
    justify-content: space-between;
    height: var(--bar);
    padding: 0 0.5rem;
  }

  .links {
    margin: 0 0.5rem;
    padding-block: 0.15rem 0.35rem;
    border-bottom: 1px solid var(--border);
  }

  .scroller {
    flex: 1;
    padding: 0.35rem 0.5rem 0.75rem;
    overflow-y: auto;
  }

  .link {
    gap: 0.65rem;
    width: 100%;
    height: calc(var(--control) - 0.125rem);
    padding: 0 0.7rem;
    border-radius: var(--radius);
    color: inherit;
    font-weight: 500;
    text-decoration: none;
  }

  .link :global(svg) {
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

  .account {
    display: grid;
    padding: 0.5rem;
    border-top: 1px solid var(--border);
    --control: 2.625rem;
  }
</style>
