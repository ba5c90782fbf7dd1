<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import IconButton from '../components/IconButton.svelte';
  import { toast, toastError } from '../components/toast.svelte';
  import { fromServer, t } from '../lib/i18n';
  import Markdown from '../markdown/Markdown.svelte';
  import { sync } from '../sync';
  import { replyAgain, switchBranch } from '../sync/actions';
  import { furthest, isUnfinished, isWaiting } from '../sync/records';
  import type { Reply } from '../sync/replies.svelte';
  import BranchSwitcher from './BranchSwitcher.svelte';
  import CopyButton from './CopyButton.svelte';
  import Disclosure from './Disclosure.svelte';
  import LeftOut from './LeftOut.svelte';
  import type { MessageProps } from './Message.svelte';
  import MessageFiles, { hasFiles } from './MessageFiles.svelte';
  import Rating from './Rating.svelte';
  import ReplyBody from './ReplyBody.svelte';
  import ReplyEnding from './ReplyEnding.svelte';
  import ReplyFacts from './ReplyFacts.svelte';

  let { item, conversation, readonly }: MessageProps = $props();

  const id = $derived(item.id);
  const streaming = $derived(isUnfinished(item));
  let reply = $state.raw<Reply>();

  $effect.pre(() => {
    if (!streaming) return;
    const [task, replies] = [id, sync.replies];
    reply = replies.follow(task);
    return () => {
      reply = undefined;
      replies.unfollow(task);
    };
  });

  const text = $derived(furthest(item.content, reply?.text ?? ''));
  const reasoning = $derived(furthest(item.reasoning, reply?.reasoning ?? ''));
  const hasCalls = $derived(!!item.toolCalls?.length);
  const thinking = $derived(streaming && !text && !hasCalls);
  const { busy } = $derived(conversation.replyingAgain);
  const retry = $derived(readonly || !item.parent ? undefined : () => again({ prompt: prompt() }));

  function again(from: Parameters<typeof replyAgain>[2]) {
    // This row goes on to show the new version, or another chat is opened meanwhile.
    const [chat, replaced] = [conversation, item];
    const isEarlier = chat.hasNewer || chat.items.at(-1)?.id !== replaced.id;
    const way = { message: replaced.id, linked: false, through: chat.items.at(-1)?.id };
    const goBack = { label: t('Go back'), run: () => switchBranch(chat, way).catch(toastError) };

    async function start() {
      await replyAgain(chat, replaced, from);
      if (isEarlier)
        toast(t('This is a new version. The later messages stay with the one before.'), { action: goBack });
    }
    chat.replyingAgain.run(start).catch(toastError);
  }

  // In an imported chat, tool messages or other replies can lie between a reply and its prompt.
  function prompt() {
    const before = conversation.items.slice(0, conversation.items.indexOf(item));
    return before.findLast((other) => other.role === 'user')?.id ?? item.parent;
  }
</script>

{#key id}
  {#if reasoning}
    <Disclosure label={thinking ? t('Thinking…') : t('Reasoning')}>
      <Markdown text={reasoning} streaming={thinking} />
    </Disclosure>
  {/if}
  <ReplyBody {item} {conversation} {readonly} {text} {streaming} />
{/key}

{#if hasFiles(item)}<div class="row files"><MessageFiles message={item} /></div>{/if}

<LeftOut {item} />

<ReplyEnding
  {item}
  {busy}
  onretry={retry}
  oncontinue={readonly || !(text || hasCalls) ? undefined : () => again({ continues: id })}
/>

<div class="row footer">
  <BranchSwitcher {item} {conversation} {readonly} />
  {#if isWaiting(item)}
    <span class="row muted waiting">
      {readonly ? t('Paused until someone answers') : t('Paused until you answer')}
    </span>
  {:else if streaming}
    <span class="dot"></span>
    <span class="muted" role="status">{fromServer(reply?.notice ?? '')}</span>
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
      <ReplyFacts {item} />
    </span>
  {/if}
</div>

<style>
  .files {
    flex-wrap: wrap;
    margin-top: 0.5rem;
  }

  .footer {
    gap: 0.1rem;
    min-height: calc(var(--control) - 0.45rem);
    margin-block: 0.3rem 0;
    margin-inline: -0.4rem 0;
  }

  .quiet {
    gap: 0.1rem;
    min-width: 0;
    opacity: var(--quiet-opacity, 1);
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
