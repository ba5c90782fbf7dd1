<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import History from '@lucide/svelte/icons/history';
  import LibraryBig from '@lucide/svelte/icons/library-big';
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import Search from '@lucide/svelte/icons/search';
  import Settings from '@lucide/svelte/icons/settings';
  import Shield from '@lucide/svelte/icons/shield';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import Zap from '@lucide/svelte/icons/zap';
  import WaitingMark from '../chat/WaitingMark.svelte';
  import IconButton from '../components/IconButton.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { findRoute } from '../routes';
  import { store } from '../sync';
  import AccountMenu from './AccountMenu.svelte';
  import ChatList from './ChatList.svelte';
  import Folders from './folders/Folders.svelte';
  import { listedChats } from './folders/listed';
  import { layout } from './layout.svelte';
  import { Selection } from './selection/selection.svelte';
  import { keys } from './shortcuts';
  import SidebarLink from './SidebarLink.svelte';
  import WorkspaceMenu from './WorkspaceMenu.svelte';

  const inAdmin = $derived(auth.isAdmin && findRoute(router.path)?.route.access === 'admin');
  const closeDrawer = () => (layout.drawerOpen = false);

  const listed = $derived(listedChats());
  const selection = new Selection(() => listed);
  let chatList = $state<HTMLElement>();

  function endSelection() {
    selection.end();
    // The control that had the focus is about to go.
    chatList?.focus({ preventScroll: true });
  }

  function openQuickChats() {
    layout.quickChatsOpen = !layout.quickChatsOpen;
    closeDrawer();
  }

  function onclick(event: MouseEvent) {
    // On a phone the drawer is the only list of the admin's pages, so it stays open on the way there.
    if ((event.target as Element).closest('a:not([data-keeps-drawer])')) closeDrawer();
  }
</script>

<svelte:window {onclick} onkeydown={(event) => event.key === 'Escape' && closeDrawer()} />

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
    {#if inAdmin}
      <SidebarLink href={layout.chatPath} icon={ChevronLeft} label={t('Back to your chats')} />
    {/if}
    <SidebarLink href="/" icon={SquarePen} label={t('New chat')} combo={keys.newChat} />
    <SidebarLink
      icon={Search}
      label={t('Search')}
      combo={keys.search}
      aria-haspopup="dialog"
      onclick={() => (layout.searchOpen = true)}
    />
    {#if !inAdmin}
      <SidebarLink
        icon={Zap}
        label={t('Quick chats')}
        combo={keys.quickChat}
        aria-expanded={layout.quickChatsOpen}
        onclick={openQuickChats}
      >
        {#if store.quickChats.some(({ waiting }) => waiting)}<WaitingMark />{/if}
      </SidebarLink>
    {/if}
  </div>
  {#if inAdmin}
    <div class="scroller"><Lazy load={() => import('../pages/admin/AdminLinks.svelte')} /></div>
  {:else}
    <!-- The pages scroll away with the chats, which a short screen would otherwise have no room for. -->
    <div bind:this={chatList} class="scroller" tabindex="-1" data-selectable>
      <SidebarLink href="/library" icon={LibraryBig} label={t('Library')} />
      <SidebarLink href="/history" icon={History} label={t('History')} />
      {#if auth.isAdmin}<SidebarLink
          href="/admin"
          icon={Shield}
          label={t('Admin|area')}
          data-keeps-drawer
        />{/if}
      <Folders {selection} />
      <ChatList {selection} />
    </div>
  {/if}
  {#if selection.active && !inAdmin}
    <div class="selected">
      <Lazy load={() => import('./selection/SelectionBar.svelte')} {selection} onclose={endSelection} />
    </div>
  {/if}
  <div class="account">
    <AccountMenu />
    <SidebarLink href="/settings" icon={Settings} aria-label={t('Settings')} title={t('Settings')} />
  </div>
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
    display: flex;
    flex: 1;
    flex-direction: column;
    padding: 0.35rem 0.5rem 0.75rem;
    overflow-y: auto;
    outline: 0;
  }

  .scroller > :global(*) {
    flex-shrink: 0;
  }

  .scroller :global([data-drop]) {
    background: var(--accent-soft);
    box-shadow: inset 0 0 0 1px var(--accent);
  }

  .selected {
    padding: 0.35rem 0.5rem;
    border-top: 1px solid var(--border);
    background: var(--bg-raised);
  }

  .account {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
    padding: 0.5rem;
    border-top: 1px solid var(--border);
    --control: 2.625rem;
  }
</style>
