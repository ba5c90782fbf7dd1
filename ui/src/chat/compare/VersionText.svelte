<script lang="ts">
  import { fromServer, t } from '../../lib/i18n';
  import { isWaiting } from '../../sync/records';
  import type { MessageProps } from '../Message.svelte';
  import ReplyContent from '../ReplyContent.svelte';
  import ReplyEnding from '../ReplyEnding.svelte';
  import { useLiveReply } from '../useLiveReply.svelte';

  let { item, conversation, readonly }: MessageProps = $props();

  const live = useLiveReply(() => item);
  const hasLaterMessages = $derived.by(() => {
    const isInView = conversation.items.some(({ id }) => id === item.id);
    const last = isInView ? conversation.items.at(-1)?.id : conversation.notes.subBranches.get(item.id);
    return !!last && last !== item.id;
  });
</script>

<ReplyContent {item} {conversation} {readonly} {live} />
<ReplyEnding {item} busy={false} />
<p class="muted" role="status">
  {#if live.streaming && !isWaiting(item)}{fromServer(live.notice) || t('Replying')}{/if}
</p>
{#if hasLaterMessages}<p class="muted">{t('The later messages stay with this version.')}</p>{/if}

<style>
  p {
    margin-top: 0.5rem;
  }
</style>
