<script lang="ts">
  import Columns2 from '@lucide/svelte/icons/columns-2';
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import UsersRound from '@lucide/svelte/icons/users-round';
  import IconButton from '../components/IconButton.svelte';
  import Menu from '../components/Menu.svelte';
  import { toast, toastError } from '../components/toast.svelte';
  import { fromServer, t } from '../lib/i18n';
  import { withWatcher } from '../notify';
  import { store } from '../sync';
  import { replyAgain, switchBranch } from '../sync/actions';
  import { isWaiting } from '../sync/records';
  import BranchSwitcher from './BranchSwitcher.svelte';
  import CopyButton from './CopyButton.svelte';
  import type { MessageProps } from './Message.svelte';
  import Rating from './Rating.svelte';
  import ReplyContent from './ReplyContent.svelte';
  import ReplyEnding from './ReplyEnding.svelte';
  import ReplyFacts from './ReplyFacts.svelte';
  import { useLiveReply } from './useLiveReply.svelte';

  let { item, conversation, readonly }: MessageProps = $props();

  const live = useLiveReply(() => item);
  const { text, streaming } = $derived(live);
  const hasCalls = $derived(!!item.toolCalls?.length);
  const { busy } = $derived(conversation.replyingAgain);
  const retry = $derived(readonly || !item.parent ? undefined : () => again({ prompt: prompt() }));
  const otherAgents = $derived(
    store.agents
      .filter(({ id }) => id !== item.agent)
      .map(({ id, name, model }) => ({
        label: name,
        detail: model === name ? undefined : model,
        run: () => again({ prompt: prompt(), agent: id }),
      })),
  );

  let seenStreaming: string | undefined;
  $effect(() => {
    const shown = item;
    if (streaming && !readonly) seenStreaming = shown.id;
    if (seenStreaming === shown.id) withWatcher((watcher) => watcher.noteShown(shown));
  });

  function again(from: Parameters<typeof replyAgain>[2]) {
    // This row goes on to show the new version, or another chat is opened meanwhile.
    const [chat, replaced] = [conversation, item];
    const isEarlier = chat.hasNewer || chat.items.at(-1)?.id !== replaced.id;
    const way = { message: replaced.id, linked: false, through: chat.items.at(-1)?.id };
    const goBack = { label: t('Go back'), run: () => switchBranch(chat, way).catch(toastError) };

    async function start() {
      const version = await replyAgain(chat, replaced, from);
      if (from.agent) chat.compared = [replaced.id, version];
      else if (isEarlier)
        toast(t('This is a new version. The later messages stay with the one before.'), { action: goBack });
    }
    chat.replyingAgain.run(start).catch(toastError);
  }

  /** With the version before this one or, for the first, the one after. */
  function compare() {
    const at = Math.max(1, item.siblings.indexOf(item.id));
    conversation.compared = [item.siblings[at - 1]!, item.siblings[at]!];
  }

  // In an imported chat, tool messages or other replies can lie between a reply and its prompt.
  function prompt() {
    const before = conversation.items.slice(0, conversation.items.indexOf(item));
    return before.findLast((other) => other.role === 'user')?.id ?? item.parent;
  }
</script>

<ReplyContent {item} {conversation} {readonly} {live} />

<ReplyEnding
  {item}
  {busy}
  onretry={retry}
  oncontinue={readonly || !(text || hasCalls) ? undefined : () => again({ continues: item.id })}
/>

<div class="row footer">
  <BranchSwitcher {item} {conversation} {readonly} />
  {#if item.siblings.length > 1}
    <IconButton icon={Columns2} label={t('Compare versions')} small data-compare onclick={compare} />
  {/if}
  {#if isWaiting(item)}
    <span class="row muted waiting">
      {readonly ? t('Paused until someone answers') : t('Paused until you answer')}
    </span>
  {:else if streaming}
    <span class="dot"></span>
    <span class="muted notice" role="status">{fromServer(live.notice)}</span>
  {:else}
    <span class="row quiet">
      {#if text}<CopyButton {text} />{/if}
      <Rating {item} {conversation} />
      {#if retry}<IconButton
          icon={RefreshCw}
          label={t('Regenerate')}
          small
          aria-disabled={busy}
          onclick={retry}
        />{/if}
      {#if retry && otherAgents.length}
        <Menu icon={UsersRound} label={t('Ask another agent')} items={otherAgents} small />
      {/if}
      <ReplyFacts {item} />
    </span>
  {/if}
</div>

<style>
  .footer {
    flex-wrap: wrap;
    gap: 0.1rem;
    min-height: calc(var(--control) - 0.45rem);
    margin-block: 0.3rem 0;
    margin-inline: -0.4rem 0;
  }

  .quiet {
    flex: 1 1 11rem;
    gap: 0.1rem;
    min-width: 0;
    opacity: var(--quiet-opacity, 1);
  }

  .notice {
    flex: 1;
  }

  .waiting {
    margin-inline-start: 0.4rem;
  }

  .dot {
    flex: none;
    width: 0.6rem;
    height: 0.6rem;
    margin-inline: 0.45rem;
    border-radius: 50%;
    background: var(--accent);
    animation: pulse 1.2s infinite;
  }
</style>
