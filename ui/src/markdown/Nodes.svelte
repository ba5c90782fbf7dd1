<script lang="ts">
  import { t } from '../lib/i18n';
  import CodeBlock from './CodeBlock.svelte';
  import Formula from './Formula.svelte';
  import RemoteImage from './RemoteImage.svelte';
  import { steadyText } from './steadyText';
  import Table from './Table.svelte';
  import type { MarkdownNode } from './tree';

  interface Props {
    nodes: MarkdownNode[];
    streaming: boolean;
    sourceCount: number;
    oncite?: (index: number) => void;
  }

  let { nodes, streaming, sourceCount, oncite }: Props = $props();

  const seam = $derived(t('The reply was resumed here'));
</script>

<!-- Keyed by position, so a block that grows keeps its elements. -->
{#snippet list(items: MarkdownNode[])}
  {#each items as node, position (position)}
    {#if node.kind === 'text'}
      <span {@attach steadyText(node.text)}></span>
    {:else if node.kind === 'element' && node.tag === 'table'}
      <Table sections={node.children}>{@render list(node.children)}</Table>
    {:else if node.kind === 'element'}
      <svelte:element this={node.tag} {...node.attributes}>{@render list(node.children)}</svelte:element>
    {:else if node.kind === 'void'}
      <svelte:element this={node.tag} />
    {:else if node.kind === 'checkbox'}
      <input
        type="checkbox"
        checked={node.checked}
        disabled
        aria-label={node.checked ? t('Done') : t('To do')}
      />
    {:else if node.kind === 'code'}
      <CodeBlock code={node.text} info={node.info} growing={streaming && !node.closed} />
    {:else if node.kind === 'math'}
      <Formula tex={node.text} display={node.display} />
    {:else if node.kind === 'image'}
      <RemoteImage src={node.src} alt={node.text} title={node.title} />
    {:else if node.kind === 'citation'}
      {#if oncite && node.number <= sourceCount}
        <button
          type="button"
          class="citation"
          title={t('Source {number}', { number: node.number })}
          onclick={() => oncite(node.number - 1)}
        >
          {node.text}
        </button>
      {:else}
        <span>{node.text}</span>
      {/if}
    {:else}
      <span class="seam" role="img" aria-label={seam} title={seam}></span>
    {/if}
  {/each}
{/snippet}

{@render list(nodes)}
