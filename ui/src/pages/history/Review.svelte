<!-- @component A chat to read and rate, beside what is known about it. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Info from '@lucide/svelte/icons/info';
  import MessageSquareOff from '@lucide/svelte/icons/message-square-off';
  import WifiOff from '@lucide/svelte/icons/wifi-off';
  import { MediaQuery } from 'svelte/reactivity';
  import ChatMenu from '../../chat/ChatMenu.svelte';
  import Transcript from '../../chat/Transcript.svelte';
  import { usePageConversation } from '../../chat/useConversation.svelte';
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import IconButton from '../../components/IconButton.svelte';
  import { toastError } from '../../components/toast.svelte';
  import TopBar from '../../components/TopBar.svelte';
  import { auth, type TranscriptItem } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { sync } from '../../sync';
  import { titleOf } from '../../sync/records';
  import { listPath, livesHere, withQuery } from './chats';
  import Facts from './Facts.svelte';
  import ExportDialog from './tools/ExportDialog.svelte';

  let { id }: { id: string } = $props();

  const scope = $derived(router.path.startsWith('/chats/') ? 'all' : 'mine');
  const tools = $derived(auth.isAdmin && router.query.get('tools') === 'true');
  const view = usePageConversation(() => ({ id, tools }));
  const conversation = $derived(view.current);

  // The same chat is opened anew for its tool events, and its facts stay meanwhile.
  let held: typeof view.current;
  const shown = $derived.by(() => {
    const isReopening = conversation?.state === 'loading' && held?.id === id;
    return isReopening ? held : (held = conversation);
  });
  const session = $derived(shown?.session);

  $effect(() => (scope === 'all' ? sync.watch({ all: true }) : undefined));

  const roomy = new MediaQuery('min-width: 68rem');
  let factsOpen = $state(false);
  let exporting = $state<{ head?: string }>();
  let transcript = $state<Transcript>();

  // The chat's own page has no tool events to open at.
  const isTurn = ({ role }: TranscriptItem) => role === 'user' || role === 'assistant';

  async function openExport() {
    exporting = { head: await shown?.branchEnd() };
  }

  function showTools(on: boolean) {
    const query = { tools: on ? 'true' : '', m: transcript?.messageInView() };
    router.go(withQuery(router.path, query), { replace: true });
  }
</script>

<TopBar title={session ? titleOf(session) : t('Chat')}>
  {#if session}
    {#if session.archived}<span class="badge">{t('Archived')}</span>{/if}
    {#if roomy.current}
      <Button small variant="ghost" icon={Download} onclick={() => openExport().catch(toastError)}>
        {t('Export')}
      </Button>
    {:else}
      <IconButton
        icon={Info}
        label={t('Details')}
        aria-expanded={factsOpen}
        onclick={() => (factsOpen = !factsOpen)}
      />
    {/if}
    <ChatMenu {session} label={t('Chat options')} />
  {/if}
</TopBar>

{#if shown && session}
  {#if exporting}<ExportDialog
      {session}
      head={exporting.head}
      {tools}
      onclose={() => (exporting = undefined)}
    />{/if}
  <div class={['review', { roomy: roomy.current }]}>
    {#if roomy.current || factsOpen}
      <aside class="stack" aria-label={t('Details')}><Facts conversation={shown} {session} {scope} /></aside>
    {/if}
    <div class="chat">
      {#key shown}<Transcript bind:this={transcript} conversation={shown} readonly />{/key}
      <div class="row foot">
        {#if auth.isAdmin}
          <label class="row muted">
            <input type="checkbox" role="switch" bind:checked={() => tools, showTools} />
            {t('Show tool events')}
          </label>
        {/if}
        {#if livesHere(session)}
          {const place = $derived(shown.detached ? shown.items.findLast(isTurn)?.id : undefined)}
          <Button small href={withQuery(`/c/${id}`, { m: place })}>{t('Continue this chat')}</Button>
        {:else}
          <p class="muted">
            {session.owner === auth.user?.id ? t('This chat lives in another app') : t('Read-only')}
          </p>
        {/if}
      </div>
    </div>
  </div>
{:else if shown?.state === 'missing'}
  <EmptyState
    icon={MessageSquareOff}
    title={t('This chat is gone')}
    message={t('It was deleted, or it is not yours to read.')}
  >
    <Button href={listPath(scope)}>{t('Back to the list')}</Button>
  </EmptyState>
{:else if shown?.state === 'unreachable'}
  <EmptyState
    icon={WifiOff}
    title={t('The server cannot be reached')}
    message={t('Chatkeep keeps trying.')}
  />
{/if}

<style>
  .review,
  .chat {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  .review {
    border-top: 1px solid var(--border);
  }

  aside {
    flex: none;
    max-height: 55%;
    padding: 1.25rem;
    overflow-y: auto;
    overflow-wrap: anywhere;
    border-bottom: 1px solid var(--border);
    font-size: var(--text-sm);
  }

  .roomy {
    flex-direction: row-reverse;
  }

  .roomy aside {
    width: 21rem;
    max-height: none;
    border-bottom: 0;
    border-inline-start: 1px solid var(--border);
  }

  /* Rating is what this page is for, so the thumbs do not wait for the pointer. */
  .chat :global(article > *) {
    --quiet-opacity: 1;
  }

  .foot {
    justify-content: center;
    gap: 1.5rem;
    min-height: 3rem;
    padding: 0 1rem env(safe-area-inset-bottom);
    border-top: 1px solid var(--border);
  }
</style>
