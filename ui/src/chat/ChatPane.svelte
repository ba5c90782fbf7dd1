<!-- @component A transcript over its composer. Without `conversation`, the first message starts a chat. -->
<script lang="ts">
  import MessageSquareOff from '@lucide/svelte/icons/message-square-off';
  import WifiOff from '@lucide/svelte/icons/wifi-off';
  import type { Snippet } from 'svelte';
  import Button from '../components/Button.svelte';
  import EmptyState from '../components/EmptyState.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { toastError } from '../components/toast.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { newId } from '../lib/id';
  import { isCombo } from '../lib/keys';
  import { isMessenger, messengers } from '../lib/messengers';
  import { router } from '../lib/router.svelte';
  import { keys } from '../shell/shortcuts';
  import { store, sync } from '../sync';
  import { replyingAgent, send, startChat, stopReply } from '../sync/actions';
  import type { Conversation } from '../sync/conversation.svelte';
  import type { DraftContent } from '../sync/drafts.svelte';
  import { agentInView, needsAgent } from '../sync/view';
  import AgentMenu from './AgentMenu.svelte';
  import Composer from './Composer.svelte';
  import ToolsSwitch from './ToolsSwitch.svelte';
  import Transcript from './Transcript.svelte';

  interface Props {
    conversation?: Conversation;
    /** Fills the pane while the chat has no messages. `ask` sends a suggested question. */
    welcome: Snippet<[{ guide: boolean; ask: (text: string) => void }]>;
  }

  let { conversation, welcome }: Props = $props();

  let pane: HTMLElement;
  let transcript = $state<Transcript>();
  let composer = $state<Composer>();

  const draft = $derived(sync.drafts.of(conversation?.id));
  const session = $derived(conversation?.session);
  const start = $derived(conversation && sync.outbox.start(conversation.id));
  const agent = $derived(store.agent(agentInView(conversation)));
  const agentWanted = $derived(needsAgent(conversation));
  const messenger = $derived(session && isMessenger(session.channel) ? messengers[session.channel] : '');
  const whyReadonly = $derived.by(() => {
    if (session?.reported) return t('An outside agent reported this chat.');
    const isGroup = messenger && !session?.externalUser;
    if (isGroup) return t('This chat takes place in {messenger}.', { messenger });
    return session && session.owner !== auth.user?.id ? t('This is someone else’s chat.') : '';
  });
  const readonly = $derived(!!whyReadonly);
  const hasMessages = $derived(
    conversation && conversation.items.length + sync.outbox.unsent(conversation.id).length > 0,
  );
  const phase = $derived(!conversation || start ? 'ready' : conversation.state);
  const stop = $derived.by(() => {
    const [chat, task] = [conversation, conversation?.running?.id];
    return chat && task && !readonly ? () => stopReply(chat, task).catch(toastError) : undefined;
  });

  function post({ text: content, files, toolsOff }: Omit<DraftContent, 'agent'>, agent: string | undefined) {
    transcript?.toBottom();
    if (conversation && phase !== 'missing') return send(conversation, { content, files, agent });
    const id = newId();
    const folder = router.query.get('folder') ?? '';
    router.go(`/c/${id}`);
    return startChat(id, { agent, folder, toolsOff }, { content, files, agent });
  }

  async function sendDraft() {
    // Handing the draft over empties it, and with it the choice of agent.
    const agent = replyingAgent(conversation);
    await draft.handOver((content) => post(content, agent));
  }

  const ask = (text: string) =>
    post({ text, files: [], toolsOff: draft.toolsOff }, agent?.id).catch(toastError);

  function onkeydown(event: KeyboardEvent) {
    const isFocused =
      (document.activeElement?.closest('[data-pane]') ?? document.querySelector('[data-pane]')) === pane;
    if (stop && isFocused && isCombo(event, keys.stop)) stop();
  }

  function acceptFiles(event: DragEvent) {
    if (!composer || !event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'drop') composer.attach([...event.dataTransfer.files]);
  }
</script>

<svelte:window {onkeydown} />

<!-- svelte-ignore a11y_no_static_element_interactions (dropping files is a shortcut for the attach button) -->
<div
  bind:this={pane}
  class={['pane', { fresh: !conversation }]}
  data-pane
  ondragover={acceptFiles}
  ondrop={acceptFiles}
>
  {#if conversation && hasMessages}
    {#key conversation}<Transcript bind:this={transcript} {conversation} {readonly} />{/key}
  {:else}
    <div class="blank">
      {#if phase === 'ready' && !readonly}
        {@render welcome({ guide: !!agent?.guide, ask })}
      {:else if phase === 'missing'}
        <EmptyState
          icon={MessageSquareOff}
          title={t('This chat is gone')}
          message={draft.empty
            ? t('It was deleted, or it belongs to someone else.')
            : t('Your draft is still here. Sending it starts a new chat.')}
        >
          <Button href="/" variant="primary">{t('Start a chat')}</Button>
        </EmptyState>
      {:else if phase === 'unreachable'}
        <EmptyState
          icon={WifiOff}
          title={t('This chat is not saved on this device')}
          message={t('It will appear as soon as the server can be reached.')}
        />
      {/if}
    </div>
  {/if}

  <div class="dock">
    {#if readonly}
      <p class="muted">
        {whyReadonly}
        {t('You can read it and rate its replies.')}
      </p>
    {:else if phase !== 'missing' || !draft.empty}
      {#if store.workspace && !store.agents.length}
        <p class="notice" role="status">
          {t('No agent is open to you yet. Ask an admin to add you to a group.')}
        </p>
      {:else if agentWanted}
        <p class="notice" role="status">
          {t('The agent of this chat is gone or cannot reply to you. Choose another to go on.')}
        </p>
      {:else if messenger}
        <p class="muted aside">
          {t('This chat began in {messenger}. What you write here is answered here.', { messenger })}
        </p>
      {/if}
      {#if store.budgets.some(({ warning }) => warning)}
        <Lazy load={() => import('../pages/usage/BudgetWarning.svelte')} loaded={store.budgets} />
      {/if}
      <Composer
        bind:this={composer}
        {draft}
        placeholder={stop
          ? t('Write your next message')
          : conversation?.items.length
            ? t('Reply|verb')
            : t('Ask anything')}
        onsend={() => sendDraft().catch(toastError)}
        onstop={stop}
        oneditlast={() => transcript?.editLast()}
      >
        {#if agent || agentWanted}<AgentMenu {agent} {conversation} />{/if}
        {#if agent?.tools?.length}<ToolsSwitch {conversation} />{/if}
      </Composer>
    {/if}
  </div>
</div>

<style>
  .pane {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .blank {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow-y: auto;
  }

  .dock {
    width: 100%;
    max-width: calc(var(--column) + 3rem);
    margin-inline: auto;
    padding: 0 0.75rem max(0.75rem, env(safe-area-inset-bottom));
  }

  p {
    padding: 0.75rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
    text-align: center;
  }

  .aside {
    padding: 0 0.75rem 0.4rem;
    background: none;
    font-size: var(--text-xs);
  }

  .notice {
    margin-bottom: 0.5rem;
    padding: 0.5rem 0.75rem;
    background: var(--warning-soft);
    font-size: var(--text-sm);
  }

  /* With room to spare, a new chat's composer sits in the middle, under the welcome. */
  @media (width > 52rem) and (height > 36rem) {
    .fresh {
      justify-content: center;
      padding-bottom: 16vh;
    }

    .fresh .blank {
      flex: 0 1 auto;
    }
  }
</style>
