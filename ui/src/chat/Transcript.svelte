<!-- @component A chat's messages, in a scroller of their own. Get `conversation` from `useConversation`, and key this by it. -->
<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import { onMount, tick, untrack } from 'svelte';
  import Button from '../components/Button.svelte';
  import IconButton from '../components/IconButton.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { lazy } from '../lib/lazy.svelte';
  import { StickToBottom } from '../scroll/stickToBottom';
  import { switchBranch } from '../sync/actions';
  import type { Conversation, Spot } from '../sync/conversation.svelte';
  import { isWaiting } from '../sync/records';
  import { unsentInView } from '../sync/view';
  import Message from './Message.svelte';
  import MoreMessages from './MoreMessages.svelte';
  import UnsentMessage from './UnsentMessage.svelte';

  interface Props {
    conversation: Conversation;
    /** Leaves only copying and rating. */
    readonly?: boolean;
  }

  let { conversation, readonly = false }: Props = $props();

  let scroller: HTMLElement;
  let content: HTMLElement;
  let scroll: StickToBottom;
  let following = $state(true);

  const unsent = $derived(unsentInView(conversation));
  // An edit on its way stands in for the message that it replaces, and for all that followed it.
  const items = $derived.by(() => {
    const at = conversation.items.findIndex(({ id }) =>
      unsent.some((edit) => edit.replaces === id && !edit.refused),
    );
    return at < 0 ? conversation.items : conversation.items.slice(0, at);
  });
  const lastId = $derived(items.at(-1)?.id);
  const contextStart = $derived(items.findLast((item) => item.status === 'completed')?.contextStart);
  const target = $derived(items.find((item) => item.id === conversation.spot?.message)?.id);
  const marks = lazy(() => import('../search/marks'));
  const marked = $derived(conversation.spot?.linked ? target : undefined);

  const activity = $derived.by(() => {
    if (!conversation.running) return t('Ready for your message');
    return isWaiting(conversation.running) ? t('A tool call needs approval') : t('Replying');
  });

  // Only the end is in view when a chat opens. The rest is built a few rows a frame, so that nothing waits for it.
  const rowsAFrame = 4;
  let built = $state(rowsAFrame);
  const drawn = $derived(target ? items : items.slice(-built));
  $effect(() => {
    if (!lastId || built === Infinity) return;
    const next = built < items.length ? built + rowsAFrame : Infinity;
    const build = () => (built = Math.max(built, next));
    if (scroller.scrollHeight > scroller.clientHeight) requestAnimationFrame(() => setTimeout(build));
    else build();
  });

  onMount(() => {
    scroll = new StickToBottom(scroller, content, {
      rows: 'article',
      onFollowingChange: (is) => (following = is),
    });
    content.addEventListener('click', showOpenedEditor);
    return () => scroll.destroy();
  });

  // An editor is taller than its message, so following the end could push it off the top.
  function showOpenedEditor({ target }: MouseEvent) {
    const row = target instanceof Element && target.closest('[data-edit]')?.closest('article');
    if (row) requestAnimationFrame(() => scroll.keepInView(row));
  }

  // Only once for each spot: its message can come by again when older pages load.
  let reached: Spot | undefined;
  $effect(() => {
    const { spot } = conversation;
    const row = target && content.querySelector(`[data-message="${target}"]`);
    if (spot === reached || (spot && !row)) return;
    reached = spot;
    untrack(() => {
      if (!spot || !row) scroll.toBottom();
      else if (spot.arrowsTop !== undefined)
        scroll.hold(row.querySelector('[data-arrows]') ?? row, spot.arrowsTop);
      else if (spot.linked) scroll.reveal(row);
    });
  });

  export function toBottom() {
    scroll.toBottom();
  }

  function toLatest() {
    conversation.toLatest();
    scroll.toBottom();
  }

  /** The first prompt or reply on screen, unless the reader is at the end. */
  export function messageInView(): string | undefined {
    const edge = scroller.getBoundingClientRect().top;
    const rows = content.querySelectorAll<HTMLElement>('[data-role=user], [data-role=assistant]');
    if (!following)
      return [...rows].find((row) => row.getBoundingClientRect().bottom > edge)?.dataset.message;
  }

  // The button that began a comparison can be gone by its end, and the focus with it.
  async function endComparison() {
    const [version] = conversation.compared ?? [];
    const row = items.find((item) => version && item.siblings.includes(version));
    const button = content.querySelector<HTMLElement>(`[data-message="${row?.id}"] [data-compare]`);
    conversation.compared = undefined;
    await tick();
    button?.focus({ preventScroll: true });
  }

  export function editLast() {
    [...content.querySelectorAll<HTMLElement>('[data-edit]')].at(-1)?.click();
  }
</script>

<div class="frame">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <section bind:this={scroller} aria-label={t('Conversation')} tabindex="0">
    <div
      bind:this={content}
      class="content"
      {@attach !!marked && marks()?.markMatches(conversation.spot, (match) => scroll.revealText(match))}
    >
      {#if conversation.hasOlder && built === Infinity}
        <MoreMessages label={t('Show older messages')} load={() => conversation.loadOlder()} />
      {/if}
      <!-- Alternatives share a row, so that focus stays on the switcher that chose between them. -->
      {#each drawn as item (item.siblings[0] ?? item.id)}
        {#if item.id === contextStart}
          <p class="row trim">{t('The model no longer sees the messages above this line')}</p>
        {/if}
        <Message {item} {conversation} {readonly} last={item.id === lastId} marked={item.id === marked} />
      {/each}
      {#if conversation.hasNewer}
        <MoreMessages label={t('Show newer messages')} load={() => conversation.loadNewer()} />
      {:else if conversation.detached && lastId && !unsent.length}
        <div class="row aside muted">
          {t('This is not the chat’s current branch.')}
          {#if !readonly}
            <Button
              small
              onclick={() => switchBranch(conversation, { message: lastId, linked: false }).catch(toastError)}
            >
              {t('Switch to it')}
            </Button>
          {/if}
        </div>
      {/if}
      {#each unsent as entry (entry.id)}
        <UnsentMessage {entry} {conversation} />
      {/each}
    </div>
  </section>
  <p class="visually-hidden" aria-live="polite">
    {activity}
  </p>
  {#if !following || conversation.detached}
    <span class="latest"><IconButton icon={ArrowDown} label={t('Jump to latest')} onclick={toLatest} /></span>
  {/if}
</div>

{#if conversation.compared}
  <Lazy
    load={() => import('./compare/CompareDialog.svelte')}
    pair={conversation.compared}
    {conversation}
    {readonly}
    onclose={endComparison}
  />
{/if}

<style>
  .frame {
    position: relative;
    isolation: isolate;
    flex: 1;
    min-height: 0;
  }

  /* Text fades out at the edges, where it would otherwise be sliced. */
  .frame::before,
  .frame::after {
    position: absolute;
    z-index: 1;
    inset: 0 0.75rem auto;
    height: 1rem;
    background: linear-gradient(var(--bg), transparent);
    content: '';
    pointer-events: none;
  }

  .frame::after {
    inset-block: auto 0;
    scale: 1 -1;
  }

  section {
    --sticky-top: 0.6rem;
    scroll-padding-top: 1rem;
    position: relative;
    height: 100%;
    overflow: hidden auto;
    overscroll-behavior: contain;
    scrollbar-gutter: stable both-edges;
    outline-offset: -2px;
  }

  .content {
    display: flex;
    flex-direction: column;
    gap: 0.5rem;
    max-width: calc(var(--column) + 2rem);
    margin: auto;
    padding: 1rem 1rem 1.5rem;
  }

  .trim {
    margin-block: 0.5rem 1rem;
    color: var(--warning);
    font-size: var(--text-xs);
    text-align: center;
  }

  .trim::before,
  .trim::after {
    flex: 1;
    border-top: 1px dashed;
    content: '';
  }

  .aside {
    flex-wrap: wrap;
    justify-content: center;
  }

  .latest {
    position: absolute;
    bottom: 1rem;
    left: 50%;
    display: flex;
    translate: -50%;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--bg-raised);
    box-shadow: var(--shadow-sm);
    --radius: 50%;
  }
</style>
