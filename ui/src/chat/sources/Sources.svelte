<!-- @component What a reply drew on, numbered as its text cites it. -->
<script lang="ts">
  import type { Source } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { webAddress } from './address';
  import { placeOf } from './place';

  let { sources, onopen }: { sources: Source[]; onopen: (source: Source) => void } = $props();

  const shownAtFirst = 6;
  let expanded = $state(false);
  const hasMore = $derived(sources.length > shownAtFirst);
</script>

{#snippet label(index: number, title: string, detail?: string)}
  <span class="number">{index + 1}</span>
  <span class="truncate" dir="auto">{title}</span>
  {#if detail}<span class="truncate detail">{detail}</span>{/if}
{/snippet}

<ul class="row" aria-label={t('Sources')}>
  {#each expanded ? sources : sources.slice(0, shownAtFirst) as source, index (index)}
    {const address = $derived(webAddress(source))}
    <li>
      {#if address}
        {const host = $derived(address.host.replace(/^www\./, ''))}
        {const isTitled = $derived(
          !!source.title && ![source.url, host, address.host].includes(source.title),
        )}
        <a class="row" href={address.href} title={address.href} target="_blank" rel="noopener noreferrer">
          {@render label(index, isTitled ? source.title : host, isTitled ? host : undefined)}
        </a>
      {:else}
        <button type="button" class="row" aria-haspopup="dialog" onclick={() => onopen(source)}>
          {@render label(index, source.title || t('Untitled'), placeOf(source))}
        </button>
      {/if}
    </li>
  {/each}
  {#if hasMore}
    <li>
      <button type="button" class="row more" aria-expanded={expanded} onclick={() => (expanded = !expanded)}>
        {expanded ? t('Show fewer') : t('{count} more', { count: sources.length - shownAtFirst })}
      </button>
    </li>
  {/if}
</ul>

<style>
  ul {
    flex-wrap: wrap;
    gap: 0.35rem;
    margin: 0.7rem 0 0;
    padding: 0;
    list-style: none;
  }

  li {
    max-width: min(100%, 20rem);
  }

  a,
  button {
    gap: 0.4rem;
    max-width: 100%;
    min-height: calc(var(--control) - 0.55rem);
    padding-inline: 0.6rem;
    border: 1px solid var(--border);
    border-radius: 1rem;
    color: var(--text);
    font-size: var(--text-xs);
    text-decoration: none;
  }

  :is(a, button):hover {
    background: var(--bg-hover);
  }

  .number {
    flex: none;
    color: var(--accent);
    font-weight: 600;
  }

  .detail {
    flex: none;
    max-width: 9rem;
  }

  .detail,
  .more {
    color: var(--text-muted);
  }
</style>
