<!-- @component The frame around every page of a signed-in user. It is made anew for each user. -->
<script lang="ts">
  import { onDestroy, untrack, type Snippet } from 'svelte';
  import BackupWarning from '../components/BackupWarning.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { matchPath, router } from '../lib/router.svelte';
  import { startSync } from '../sync';
  import { closeOnBack } from './closeOnBack';
  import { layout } from './layout.svelte';
  import Shortcuts from './Shortcuts.svelte';
  import Sidebar from './Sidebar.svelte';

  let { user, children }: { user: string; children: Snippet } = $props();

  const sync = untrack(() =>
    startSync(user, {
      session: matchPath('/c/:id', router.path)?.id,
      workspace: router.query.get('workspace') ?? undefined,
    }),
  );

  onDestroy(() => {
    sync.stop();
    layout.quickChatsOpen = false;
    layout.chatPath = '/';
  });

  $effect(() => {
    if (router.path === '/' || matchPath('/c/:id', router.path)) layout.chatPath = router.path;
  });

  const quickChatsFillScreen = $derived(layout.narrow && layout.quickChatsOpen);
  $effect(() => {
    if (quickChatsFillScreen) return closeOnBack(() => (layout.quickChatsOpen = false));
  });

  let main: HTMLElement;
  const covered = $derived(layout.narrow && (layout.drawerOpen || layout.quickChatsOpen));
</script>

<div class="shell">
  <button type="button" class="card skip" onclick={() => main.focus()}>{t('Skip to content')}</button>
  {#if layout.sidebarShown}<Sidebar />{/if}
  <main bind:this={main} tabindex="-1" inert={covered}>
    {#if sync.loader.offline && sync.store.workspace}
      <p role="status">{t('Offline. What you send will wait for the server.')}</p>
    {/if}
    {#if auth.isAdmin}<BackupWarning />{/if}
    {@render children()}
  </main>
</div>

{#if layout.quickChatsOpen && sync.store.workspace}
  {#key sync.store.workspace.id}
    <Lazy load={() => import('../quick/QuickChats.svelte')} onclose={() => (layout.quickChatsOpen = false)} />
  {/key}
{/if}
<Shortcuts />

<style>
  .shell {
    position: fixed;
    inset: 0;
    display: flex;
    padding: env(safe-area-inset-top) env(safe-area-inset-right) 0 env(safe-area-inset-left);
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    outline: 0;
  }

  .skip {
    position: absolute;
    z-index: 3;
    margin: 0.5rem;
    padding: 0.5rem 1rem;
  }

  .skip:not(:focus) {
    translate: 0 -200%;
  }

  p {
    padding: 0.3rem 1rem;
    background: var(--warning-soft);
    color: var(--warning);
    font-size: 0.8125rem;
    text-align: center;
  }
</style>
