<script lang="ts">
  import ThumbsDown from '@lucide/svelte/icons/thumbs-down';
  import ThumbsUp from '@lucide/svelte/icons/thumbs-up';
  import { auth, type ListedSession } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { excerptParts } from '../../lib/excerpt';
  import { formatNumber, plural, t } from '../../lib/i18n';
  import { briefDate, formatDate, now, timeLeft } from '../../lib/time';
  import { hitAddress } from '../../search/address';
  import Snippet from '../../search/Snippet.svelte';
  import SelectBox from '../../shell/selection/SelectBox.svelte';
  import type { Selection } from '../../shell/selection/selection.svelte';
  import { titleOf } from '../../sync/records';
  import { channelName } from './chats';
  import Verdicts from './Verdicts.svelte';

  interface Props {
    chat: ListedSession;
    /** That of the list, under which the chat's page lies. */
    path: string;
    agent?: string;
    folder?: string;
    selection: Selection;
  }

  let { chat, path, agent, folder, selection }: Props = $props();

  const href = $derived(chat.hit ? hitAddress(path, chat.hit) : `${path}/${chat.id}`);
  const facts = $derived([
    chat.ownerName || (chat.owner !== auth.user?.id && chat.externalUser),
    folder,
    agent,
    channelName(chat.channel),
    plural(chat.messageCount, '{count} message', '{count} messages'),
    chat.archived && t('Archived'),
    chat.expiresAt && t('expires {when}', { when: timeLeft(chat.expiresAt, now()) }),
  ]);
  const thumbs = $derived([
    [chat.thumbsUp, ThumbsUp, t('{count} thumbs up', { count: chat.thumbsUp ?? 0 })],
    [chat.thumbsDown, ThumbsDown, t('{count} thumbs down', { count: chat.thumbsDown ?? 0 })],
  ] as const);
</script>

<li data-row={chat.id}>
  <div class="row">
    {#if selection.active}
      <SelectBox {selection} id={chat.id} title={titleOf(chat)} />
      <span class="truncate title" dir="auto" aria-hidden="true">{titleOf(chat)}</span>
    {:else}
      <a href={withBase(href)} class="truncate title" dir="auto">{titleOf(chat)}</a>
    {/if}
    <small title={formatDate(chat.lastActivity)}>{briefDate(chat.lastActivity, now())}</small>
  </div>
  {#if chat.hit}
    <Snippet hit={chat.hit} />
  {:else}
    <p class="muted truncate" dir="auto">{chat.summary || excerptParts(chat.preview)[0]}</p>
  {/if}
  <div class="row facts">
    <small>{facts.filter(Boolean).join(' · ')}</small>
    {#each thumbs as [count, Icon, label] (label)}
      {#if count}
        <small class="row thumbs" role="img" aria-label={label}>
          <Icon size={13} />{formatNumber(count)}
        </small>
      {/if}
    {/each}
    {#if chat.insights}<Verdicts insights={chat.insights} />{/if}
  </div>
</li>

<style>
  li {
    position: relative;
    padding: 0.7rem 1rem;
    overflow-wrap: anywhere;
  }

  li:not(:first-child) {
    border-top: 1px solid var(--border);
  }

  li:hover {
    background: var(--bg-hover);
  }

  /* Right-to-left text keeps its order, but starts where the other rows do. */
  li :global([dir]) {
    text-align: start;
  }

  .title {
    flex: 1;
    color: inherit;
    font-size: 0.9375rem;
    font-weight: 600;
    text-decoration: none;
  }

  /* The whole row is the link. */
  a::after {
    position: absolute;
    inset: 0;
    content: '';
  }

  small {
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  .facts {
    flex-wrap: wrap;
    gap: 0.25rem 0.4rem;
    margin-top: 0.25rem;
  }

  .facts small {
    margin-inline-end: 0.25rem;
    overflow-wrap: anywhere;
  }

  .thumbs {
    gap: 0.25rem;
  }
</style>
