<script lang="ts">
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import WifiOff from '@lucide/svelte/icons/wifi-off';
  import { untrack } from 'svelte';
  import ChatMenu from '../chat/ChatMenu.svelte';
  import ChatPane from '../chat/ChatPane.svelte';
  import { usePageConversation } from '../chat/useConversation.svelte';
  import Welcome from '../chat/Welcome.svelte';
  import EmptyState from '../components/EmptyState.svelte';
  import IconButton from '../components/IconButton.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { toastError } from '../components/toast.svelte';
  import TopBar from '../components/TopBar.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { layout } from '../shell/layout.svelte';
  import { store, sync } from '../sync';
  import { titleOf } from '../sync/records';

  let { id }: { id?: string } = $props();

  // The first load brings the open chat with it, so the chat waits for that and asks for nothing itself.
  const view = usePageConversation(() => ({ id: store.workspace && id }));
  const session = $derived(view.current?.session);
  const isMine = $derived(session?.owner === auth.user?.id && !session?.reported);
  const home = $derived(id ? session?.workspace : router.query.get('workspace'));
  const folder = $derived(
    store.folders.find((other) => other.id === (id ? session?.folder : router.query.get('folder'))),
  );
  const folderId = $derived(folder?.id);
  const title = $derived.by(() => {
    if (view.current?.state === 'missing' && !sync.outbox.start(view.current.id)) return t('Not found');
    if (folder && !id) return t('New chat in {folder}', { folder: folder.name });
    return titleOf(session ?? store.sessions.find((chat) => chat.id === id));
  });

  $effect(() => {
    const shown = folderId;
    if (shown) untrack(() => sync.loader.showFolder(shown, true));
  });

  $effect(() => {
    const wanted = home;
    untrack(() => {
      // The user's own chat can be in a workspace that was made on another device just now.
      const exists = isMine || store.workspaces.some((other) => other.id === wanted);
      if (wanted && exists && wanted !== store.workspace?.id)
        sync.loader.switchWorkspace(wanted).catch(toastError);
    });
  });
</script>

<TopBar {title}>
  {#if id && (layout.narrow || !layout.sidebarShown)}
    <IconButton icon={SquarePen} label={t('New chat')} onclick={() => router.go('/')} />
  {/if}
  {#if session && isMine}
    {#if session.archived}<span class="badge">{t('Archived')}</span>{/if}
    <ChatMenu {session} label={t('Chat options')} />
  {/if}
</TopBar>
{#if session?.quick && isMine}<div class="row expiry" data-quick-tools>
    <Lazy load={() => import('../chat/Expiry.svelte')} {session} />
  </div>
{:else if session?.expiresAt}
  <div class="row expiry">
    <Lazy load={() => import('../chat/Deadline.svelte')} date={session.expiresAt} />
  </div>
{/if}

{#if store.workspace}
  <ChatPane conversation={view.current}>
    {#snippet welcome(props)}<Welcome {...props} />{/snippet}
  </ChatPane>
{:else if sync.loader.offline}
  <EmptyState
    icon={WifiOff}
    title={t('The server cannot be reached')}
    message={t('Chatkeep keeps trying.')}
  />
{/if}

<style>
  .expiry {
    padding-block: 0 0.25rem;
    padding-inline: 1rem 0.75rem;
  }
</style>
