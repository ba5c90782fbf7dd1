<!--
  @component
  A translated sentence with markup inside. `<name>words</name>` shows the snippet of that name with those words, and
  `<name/>` shows it without any. `<strong>` and `<code>` need no snippet. Give `values` here and not to `t`: they are
  put in after the tags are read, so users' text never counts as a tag.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { fill, type Values } from './translate';

  interface Props {
    text: string;
    values?: Values;
    [tag: string]: Snippet<[string]> | Snippet | Values | string | undefined;
  }

  let { text, values, ...snippets }: Props = $props();

  const parts = $derived(
    Array.from(text.matchAll(/<(\w+)(?:\/>|>(.*?)<\/\1>)|.[^<]*/gs), ([whole, tag, inside = '']) => ({
      tag,
      words: fill(tag ? inside : whole, values),
    })),
  );
</script>

{#each parts as { tag, words }, index (index)}
  {const snippet = $derived(tag && snippets[tag])}
  {#if typeof snippet === 'function'}
    {@render snippet(words)}
  {:else if tag === 'strong' || tag === 'code'}
    <svelte:element this={tag}>{words}</svelte:element>
  {:else}
    {words}
  {/if}
{/each}
