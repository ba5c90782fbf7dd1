<!-- @component A reply's text with its tool calls in their places, and its sources. -->
<script lang="ts">
  import Lazy from '../components/Lazy.svelte';
  import type { Source } from '../lib/api';
  import Markdown from '../markdown/Markdown.svelte';
  import type { MessageProps } from './Message.svelte';
  import { splitAtCalls } from './replyParts';
  import { webAddress } from './sources/address';

  let { item, conversation, readonly, text, streaming }: MessageProps & { text: string; streaming: boolean } =
    $props();

  const parts = $derived(splitAtCalls(text, item.toolCalls ?? [], item.resumedAt ?? []));
  const sources = $derived(item.sources ?? undefined);
  let opened = $state.raw<Source>();

  function open(source: Source | undefined) {
    const address = source && webAddress(source);
    if (address) window.open(address, '_blank', 'noopener,noreferrer');
    else opened = source;
  }
</script>

{#each parts as part, index (index)}
  <!-- Each is derived on its own, so that a new token has only the last part read again. -->
  {const partText = $derived(part.text)}
  {const seams = $derived(part.seams)}
  {const isGrowing = $derived(streaming && !part.calls.length)}
  {#if partText || parts.length === 1}
    <div data-text dir="auto">
      <Markdown
        text={partText}
        streaming={isGrowing}
        {seams}
        {sources}
        oncite={(cited) => open(sources?.[cited])}
      />
    </div>
  {/if}
  {#if part.calls.length}
    <Lazy load={() => import('./calls/ToolCalls.svelte')} calls={part.calls} {conversation} {readonly} />
  {/if}
{/each}

{#if sources?.length}
  <Lazy load={() => import('./sources/Sources.svelte')} {sources} onopen={open} />
{/if}
{#if opened}
  <Lazy
    load={() => import('./sources/SourceDialog.svelte')}
    source={opened}
    onclose={() => (opened = undefined)}
  />
{/if}
