<!-- @component A chat's sentiment, outcome and topics as badges. With `list`, each leads to the chats like it. -->
<script lang="ts">
  import type { Insights } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import { sentimentName, withQuery } from './chats';

  let { insights, list }: { insights: Partial<Insights>; list?: string } = $props();

  const tones: Record<string, string> = { positive: 'good', negative: 'bad', mixed: 'doubtful' };
  const { sentiment, resolved, topics } = $derived(insights);
</script>

{#snippet badge(label: string, tone: string | undefined, filter: Record<string, string>)}
  <svelte:element
    this={list ? 'a' : 'span'}
    href={list && withBase(withQuery(list, filter))}
    class={['badge truncate', tone ?? 'plain']}
  >
    {label}
  </svelte:element>
{/snippet}

{#if sentiment}{@render badge(sentimentName(sentiment), tones[sentiment], { sentiment })}{/if}
{#if resolved !== undefined}
  {@render badge(resolved ? t('Resolved') : t('Unresolved'), resolved ? 'good' : 'doubtful', {
    resolved: String(resolved),
  })}
{/if}
{#each topics ?? [] as topic, index (index)}{@render badge(topic, undefined, { topic })}{/each}

<style>
  a {
    padding-block: 0.2rem;
    text-decoration: none;
  }

  a:hover {
    text-decoration: underline;
  }

  .plain {
    background: var(--bg-hover);
    color: var(--text-muted);
  }

  .doubtful {
    background: var(--warning-soft);
    color: var(--warning);
  }

  .bad {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
