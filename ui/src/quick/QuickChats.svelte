<!-- @component The quick-chat overlay. It is not modal: the page under it stays readable, to ask about. -->
<script lang="ts">
  import Maximize from '@lucide/svelte/icons/maximize-2';
  import Minus from '@lucide/svelte/icons/minus';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Plus from '@lucide/svelte/icons/plus';
  import Trash from '@lucide/svelte/icons/trash';
  import Zap from '@lucide/svelte/icons/zap';
  import { onMount } from 'svelte';
  import ChatPane from '../chat/ChatPane.svelte';
  import Expiry from '../chat/Expiry.svelte';
  import RenameDialog from '../chat/RenameDialog.svelte';
  import { useConversation } from '../chat/useConversation.svelte';
  import EmptyState from '../components/EmptyState.svelte';
  import IconButton from '../components/IconButton.svelte';
  import { toastError } from '../components/toast.svelte';
  import { SinglePress } from '../lib/doublePress.svelte';
  import { t } from '../lib/i18n';
  import { newId } from '../lib/id';
  import { isCombo } from '../lib/keys';
  import { router } from '../lib/router.svelte';
  import { layout } from '../shell/layout.svelte';
  import { store, sync } from '../sync';
  import { startChat } from '../sync/actions';
  import { closeTab } from './closeTab';
  import QuickTabs, { type Tab } from './QuickTabs.svelte';

  let { onclose: hide }: { onclose: () => void } = $props();

  const tabs: Tab[] = $derived.by(() => {
    const stored = store.quickChats.map((session) => ({ id: session.id, session }));
    const starting = sync.outbox.entries
      .filter((entry) => entry.kind === 'start' && entry.quick && entry.workspace === store.workspace?.id)
      .filter((entry) => !stored.some(({ id }) => id === entry.session))
      .map((entry) => ({ id: entry.session }));
    return [...starting.reverse(), ...stored].filter(({ id }) => !sync.outbox.isDeleting(id));
  });

  const adding = new SinglePress();
  const closing = new SinglePress();
  let renaming = $state(false);
  const active = $derived(tabs.find((tab) => tab.id === layout.quickChat) ?? tabs[0]);
  const view = useConversation(() => ({ id: active?.id }));

  // Once shown, a tab stays in front when activity in another changes their order.
  $effect(() => {
    if (active) layout.quickChat = active.id;
    else if (layout.quickChat) hide();
  });

  const opener = document.activeElement as HTMLElement | null;
  onMount(() => {
    if (!tabs.length) add();
    return () => {
      layout.quickChat = undefined;
      opener?.focus();
    };
  });

  function add() {
    const id = (layout.quickChat = newId());
    startChat(id, { quick: true }).catch(toastError);
  }

  function expand(id: string) {
    // On a phone the overlay has an entry of its own in the history, which the page takes over.
    router.go(`/c/${id}`, { replace: layout.narrow });
    hide();
  }

  const close = (id: string) => closing.run(() => closeTab(id)).catch(toastError);

  function onkeydown(event: KeyboardEvent) {
    if (isCombo(event, 'Escape') && !event.defaultPrevented && !document.querySelector(':modal')) hide();
  }
</script>

<div class="overlay" role="dialog" aria-label={t('Quick chats')} tabindex="-1" {onkeydown}>
  <div class="row strip">
    <QuickTabs {tabs} active={active?.id} onchoose={(id) => (layout.quickChat = id)} onclose={close} />
    <IconButton
      icon={Plus}
      label={t('New quick chat')}
      aria-disabled={adding.busy}
      onclick={() => adding.run(add)}
    />
    <IconButton icon={Minus} label={t('Hide quick chats')} onclick={hide} />
  </div>
  {#if active}
    {const { id, session } = $derived(active)}
    <div class="panel" role="tabpanel" aria-labelledby="quick-{id}">
      <div class="row tools" data-quick-tools>
        {#if session}
          <Expiry {session} />
          <IconButton icon={Pencil} label={t('Rename')} small onclick={() => (renaming = true)} />
          <IconButton icon={Maximize} label={t('Open as a page')} small onclick={() => expand(id)} />
          {#if renaming}<RenameDialog {session} onclose={() => (renaming = false)} />{/if}
        {/if}
        <IconButton
          icon={Trash}
          label={t('Close tab')}
          small
          aria-disabled={closing.busy}
          onclick={() => close(id)}
        />
      </div>
      {#if view.current}
        <ChatPane conversation={view.current}>
          {#snippet welcome()}
            <EmptyState
              icon={Zap}
              title={t('A quick question?')}
              message={t('It stays out of your sidebar, unless you keep it.')}
            />
          {/snippet}
        </ChatPane>
      {/if}
    </div>
  {/if}
</div>

<style>
  .overlay,
  .panel {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }

  .overlay {
    position: fixed;
    z-index: 1;
    inset-inline-end: 1rem;
    bottom: 1rem;
    width: 32rem;
    height: min(42rem, 100dvh - 2rem);
    overflow: hidden;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-lg);
    outline: 0;
    background: var(--bg);
    box-shadow: var(--shadow-lg);
    font-size: 0.9375rem;
    animation: rise 0.14s ease-out;
  }

  @media (max-width: 52rem) {
    .overlay {
      inset: env(safe-area-inset-top) 0 0;
      width: auto;
      height: auto;
      border: 0;
      border-radius: 0;
      font-size: inherit;
    }
  }

  .strip {
    gap: 0;
    padding-inline-end: 0.4rem;
    border-bottom: 1px solid var(--border);
    background: var(--bg-sunken);
  }

  .panel {
    flex: 1;
  }

  .tools {
    justify-content: flex-end;
    gap: 0.2rem;
    padding-block: 0.5rem 0.35rem;
    padding-inline: 0.75rem 0.6rem;
  }
</style>
