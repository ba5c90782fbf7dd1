<!-- @component What a reply says: its reasoning, text and files, and what it was written without. -->
<script lang="ts">
  import { t } from '../lib/i18n';
  import Markdown from '../markdown/Markdown.svelte';
  import Disclosure from './Disclosure.svelte';
  import LeftOut from './LeftOut.svelte';
  import type { MessageProps } from './Message.svelte';
  import MessageFiles, { hasFiles } from './MessageFiles.svelte';
  import ReplyBody from './ReplyBody.svelte';
  import type { LiveReply } from './useLiveReply.svelte';

  let { item, conversation, readonly, live }: MessageProps & { live: LiveReply } = $props();

  const id = $derived(item.id);
  const thinking = $derived(live.streaming && !live.text && !item.toolCalls?.length);
</script>

{#key id}
  {#if live.reasoning}
    <Disclosure label={thinking ? t('Thinking…') : t('Reasoning')}>
      <Markdown text={live.reasoning} streaming={thinking} />
    </Disclosure>
  {/if}
  <ReplyBody {item} {conversation} {readonly} text={live.text} streaming={live.streaming} />
{/key}

{#if hasFiles(item)}<div class="row files"><MessageFiles message={item} /></div>{/if}

<LeftOut {item} />

<style>
  .files {
    flex-wrap: wrap;
    margin-top: 0.5rem;
  }
</style>
