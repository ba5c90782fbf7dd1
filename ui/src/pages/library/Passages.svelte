<!-- @component The passages of a library that answer a question. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import { t } from '../../lib/i18n';
  import { hasPages, namePage } from '../../lib/pages';
  import { useQuery } from '../../sync/query.svelte';
  import type { FoundPassage, Holder } from './documents';
  import { excerpt, marked } from './excerpt';
  import { openDocument } from './open';

  /** The search is made again when the number of `ready` documents changes. */
  let { holder, words, ready }: { holder: Holder; words: string; ready: number } = $props();

  const found = useQuery<{ items: FoundPassage[] }>(
    () =>
      `/api/chat/documents/search?${new URLSearchParams({ [holder.field]: holder.id, q: words, limit: '20' })}`,
  );
  let expanded = $state('');

  let searched = untrack(() => ready);
  $effect(() => {
    if (ready !== searched) untrack(found.reload);
    searched = ready;
  });
</script>

<Alert message={found.error} />
{#if found.data}
  <section class="stack" aria-label={t('Passages')} aria-busy={found.loading}>
    {#each found.data.items as { document, name, page, text }, i (i)}
      {const whole = $derived(expanded === text)}
      {const part = $derived(excerpt(text, words))}
      <article class="card">
        <header class="row">
          <h2 class="truncate"><bdi>{name}</bdi></h2>
          <span class="muted">{hasPages(name) ? namePage(name, page) : ''}</span>
          {#if part.startsWith('…') || part.endsWith('…')}
            <Button
              small
              variant="ghost"
              aria-expanded={whole}
              onclick={() => (expanded = whole ? '' : text)}
            >
              {whole ? t('Less') : t('More')}
            </Button>
          {/if}
          <Button
            small
            aria-label={t('Open {name}', { name })}
            onclick={() => openDocument(document, name, page)}
          >
            {t('Open')}
          </Button>
        </header>
        <p dir="auto">
          {#each marked(whole ? text : part, words) as piece, j (j)}{#if j % 2}<mark>
                {piece}
              </mark>{:else}{piece}{/if}{/each}
        </p>
      </article>
    {:else}
      <p class="muted" role="status">{t('No passage matches.')}</p>
    {/each}
  </section>
{/if}

<style>
  section {
    gap: 0.6rem;
  }
  article {
    padding-block: 0.6rem 0.8rem;
    padding-inline: 1rem 0.75rem;
  }
  h2 {
    font-size: var(--text-sm);
    font-weight: 600;
  }
  span {
    flex: 1 0 auto;
  }
  article p {
    margin-top: 0.3rem;
    font-size: var(--text-sm);
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  mark {
    border-radius: 3px;
    background: var(--accent-soft);
    color: inherit;
    font-weight: 600;
  }
</style>
