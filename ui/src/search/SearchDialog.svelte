<script lang="ts">
  import Alert from '../components/Alert.svelte';
  import Button from '../components/Button.svelte';
  import Dialog from '../components/Dialog.svelte';
  import { auth, type SearchHit, type SearchPage } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
  import { isComposing } from '../lib/keys';
  import { router } from '../lib/router.svelte';
  import { briefDate, formatDate, now } from '../lib/time';
  import { channelName, livesHere } from '../pages/history/chats';
  import { titleOf } from '../sync/records';
  import { useQuery } from '../sync/query.svelte';
  import { hitAddress, isBackstage } from './address';
  import Snippet from './Snippet.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const id = $props.id();
  let text = $state('');
  let everyone = $state(auth.isAdmin && /^\/(chats|overview|agents)/.test(router.path));

  const search = $derived(text.trim() && `q=${encodeURIComponent(text)}&scope=${everyone ? 'all' : 'mine'}`);
  let turned = $state({ search: '', page: 1 });
  const page = $derived(turned.search === search ? turned.page : 1);
  const found = useQuery<SearchPage>(() => search && `/api/chat/search?${search}&page=${page}`);
  const hits = $derived(found.data?.items ?? []);
  let chosen = $derived(hits[0]);

  const turn = (by: number) => (turned = { search, page: page + by });

  // Enter was pressed before the results of this search had come.
  let awaited = $state<string>();
  // The reader picked one of the results on show, so Enter means that one even while others load.
  let picked: SearchHit | undefined;

  $effect(() => {
    if (!awaited) return;
    const isCurrent = awaited === search;
    if (isCurrent && found.loading) return;
    awaited = undefined;
    if (isCurrent && chosen) open(chosen);
  });

  function addressOf(hit: SearchHit): string {
    const elsewhere = everyone ? '/chats' : '/history';
    return hitAddress(livesHere(hit) && !isBackstage(hit) ? '/c' : elsewhere, hit);
  }

  function open(hit: SearchHit) {
    router.go(addressOf(hit));
    onclose();
  }

  function onkeydown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && chosen) {
      picked = chosen = hits.at((hits.indexOf(chosen) + step) % hits.length);
    } else if (event.key !== 'Enter') {
      return;
    } else if (chosen && chosen === picked) {
      open(chosen);
    } else {
      awaited = search;
    }
    event.preventDefault();
  }
</script>

<div class="search">
  <Dialog title={t('Search')} wide {onclose}>
    <input
      class="input"
      role="combobox"
      aria-label={t('Search chats')}
      aria-controls={id}
      aria-expanded={hits.length > 0}
      aria-activedescendant={chosen && `${id}-${hits.indexOf(chosen)}`}
      placeholder={t('Search messages, titles and summaries')}
      autocomplete="off"
      enterkeyhint="search"
      maxlength="300"
      bind:value={text}
      oninput={() => (picked = undefined)}
      {onkeydown}
    />
    {#if auth.isAdmin}
      <label class="row muted">
        <input type="checkbox" bind:checked={everyone} />{t('Everyone’s chats')}
      </label>
    {/if}
    <Alert message={found.error} />
    <div {id} role="listbox" aria-label={t('Results')} aria-busy={found.loading} hidden={!hits.length}>
      {#each hits as hit, index (hit.session + hit.message)}
        <a
          id="{id}-{index}"
          href={withBase(addressOf(hit))}
          role="option"
          aria-selected={hit === chosen}
          onclick={onclose}
          {@attach (row) => void (hit === chosen && row.scrollIntoView({ block: 'nearest' }))}
        >
          <span class="row">
            <strong class="truncate">{titleOf(hit)}</strong>
            {#if everyone && hit.ownerName}<small class="truncate owner">{hit.ownerName} ·</small>{/if}
            <small title={formatDate(hit.sentAt)}>
              {channelName(hit.channel)} · {briefDate(hit.sentAt, now())}
            </small>
          </span>
          <Snippet {hit} />
        </a>
      {/each}
    </div>
    <div class="row foot">
      <p class="muted" role="status">
        {#if hits.length}
          {const first = $derived((found.data!.page - 1) * found.data!.perPage)}
          {t('Matches {first} to {last}', { first: first + 1, last: first + hits.length })}
        {:else if found.data}
          {t('Nothing matches.')}
        {:else if !found.error}
          {t('Put a phrase in "quotes". End a word with * to find all that begin with it.')}
        {/if}
      </p>
      {#if page > 1 || found.data?.hasMore}
        <Button small data-repeatable disabled={page < 2} onclick={() => turn(-1)}>{t('Newer')}</Button>
        <Button small data-repeatable disabled={!found.data?.hasMore} onclick={() => turn(1)}>
          {t('Older')}
        </Button>
      {/if}
    </div>
  </Dialog>
</div>

<style>
  /* Held at the top, so that the field stays put as results come and go. */
  .search > :global(dialog) {
    margin-top: min(10dvh, 10vw);
  }

  label {
    margin-block: -0.35rem;
  }

  [role='listbox'] {
    max-height: 52dvh;
    margin-inline: -0.6rem;
    overflow-y: auto;
  }

  a {
    display: block;
    padding: 0.5rem 0.6rem;
    border-radius: var(--radius);
    color: inherit;
    font-size: var(--text-sm);
    text-decoration: none;
    outline-offset: -2px;
  }

  a:hover,
  a[aria-selected='true'] {
    background: var(--bg-hover);
  }

  strong {
    flex: 1;
    font-weight: 600;
  }

  small {
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  .owner {
    max-width: 30%;
    margin-inline-end: -0.25rem;
  }

  .foot p {
    flex: 1;
  }
</style>
