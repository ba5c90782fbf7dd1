<script lang="ts" module>
  import type { TranscriptItem } from '../lib/api';
  import type { Conversation } from '../sync/conversation.svelte';

  export interface MessageProps {
    item: TranscriptItem;
    conversation: Conversation;
    readonly: boolean;
  }
</script>

<script lang="ts">
  import { t } from '../lib/i18n';
  import { isUnfinished, isWaiting } from '../sync/records';
  import AssistantMessage from './AssistantMessage.svelte';
  import Disclosure from './Disclosure.svelte';
  import UserMessage from './UserMessage.svelte';

  let { item, conversation, readonly, last, marked }: MessageProps & { last: boolean; marked: boolean } =
    $props();

  const labels = $derived({
    user: t('Message'),
    assistant: t('Reply'),
    tool: t('Tool'),
    system: t('System message'),
    summary: t('Summary of earlier messages'),
  });
  const label = $derived(labels[item.role]);
  // Agents cut a preview at 200 characters or UTF-16 units. Half an emoji at the cut has been dropped.
  const isCut = $derived(item.provisional && item.content.length >= 199 && [...item.content].length <= 200);
</script>

<article
  class={{ last, marked }}
  aria-label={label}
  aria-busy={isUnfinished(item) && !isWaiting(item)}
  data-message={item.id}
  data-role={item.role}
  data-status={item.status}
>
  {#if item.role === 'user'}
    <UserMessage {item} {conversation} {readonly} />
  {:else if item.role === 'assistant'}
    <AssistantMessage {item} {conversation} {readonly} />
  {:else}
    <Disclosure label={item.data?.name ? `${label}: ${item.data.name}` : label}>
      {#if item.data}<pre>{JSON.stringify(item.data, null, 2)}</pre>{/if}
      <p>{item.content}</p>
    </Disclosure>
  {/if}
  {#if isCut}<p class="muted cut">{t('A preview. Sync brings the whole text.')}</p>{/if}
</article>

<style>
  article {
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .marked {
    margin-inline: -0.6rem;
    padding: 0.6rem 0.6rem 0.2rem;
    border-radius: var(--radius);
    background: var(--warning-soft);
  }

  /* The row of actions shows where the reader is, and under the newest reply. */
  @media (hover: hover) {
    article:not(.last, :hover, :focus-within) {
      --quiet-opacity: 0;
    }
  }

  .cut {
    font-size: var(--text-xs);
  }

  [data-role='user'] .cut {
    text-align: end;
  }

  pre,
  p {
    white-space: pre-wrap;
  }

  pre {
    margin: 0 0 0.5rem;
    font-size: var(--text-xs);
  }
</style>
