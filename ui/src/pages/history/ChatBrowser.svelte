<!-- @component A live list of chats. Its filters and page are kept in the address. -->
<script lang="ts">
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import MessagesSquare from '@lucide/svelte/icons/messages-square';
  import Rss from '@lucide/svelte/icons/rss';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import type { Folder, SessionPage } from '../../lib/api';
  import { plural, t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { Selection } from '../../shell/selection/selection.svelte';
  import SelectionBar from '../../shell/selection/SelectionBar.svelte';
  import { useQuery, useRecords } from '../../sync/query.svelte';
  import ChatRow from './ChatRow.svelte';
  import { listPath, useAgents, withQuery, type Scope } from './chats';
  import Filters from './Filters.svelte';
  import { returnToRow } from './returnToRow';
  import FeedsDialog from './tools/FeedsDialog.svelte';

  let { scope, agent }: { scope: Scope; agent?: string } = $props();

  const filter = $derived(Object.fromEntries(router.query));
  const query = $derived(withQuery('', { ...filter, scope, agent: agent ?? filter.agent }));
  const agents = useAgents();
  const list = useQuery<SessionPage>(
    () => `/api/chat/sessions${query}`,
    () => scope,
  );
  const loaded = $derived(!list.loading);
  const isFiltered = $derived(Object.keys(filter).some((name) => name !== 'page'));

  // Only a user's own chats are theirs to arrange.
  // svelte-ignore state_referenced_locally (a page's scope is fixed)
  const folders = scope === 'mine' ? useRecords<Folder>('folders', () => 'mine') : undefined;
  const chats = $derived(list.data?.items.filter(({ deleteAt }) => !deleteAt) ?? []);
  const selection = new Selection(() => chats);

  function endSelection() {
    selection.end();
    list.reload();
    top.focus({ preventScroll: true });
  }

  let feedsOpen = $state(false);
  let top: HTMLElement;

  function change(changes: Record<string, string>) {
    router.go(withQuery(router.path, { ...filter, page: '', ...changes }), { replace: true });
  }

  function turnTo(page: number) {
    router.go(withQuery(router.path, { ...filter, page: page > 1 ? String(page) : '' }));
    top.scrollIntoView({ block: 'nearest' });
  }
</script>

<Filters
  {filter}
  {scope}
  {chats}
  folders={folders?.data}
  agents={agent ? undefined : (agents.all ?? [])}
  onchange={change}
/>

<div bind:this={top} class="row count" tabindex="-1">
  <p class="muted" role="status">
    {#if list.data?.totalCapped}
      {plural(list.data.totalItems, 'More than {count} chat', 'More than {count} chats')}
    {:else if list.data}
      {plural(list.data.totalItems - list.data.items.length + chats.length, '{count} chat', '{count} chats')}
    {/if}
  </p>
  {#if isFiltered}<Button small variant="ghost" href={router.path}>{t('Clear filters')}</Button>{/if}
  {#if scope === 'mine' && chats.length && !selection.active}
    <Button small icon={ListChecks} onclick={() => (selection.active = true)}>{t('Select')}</Button>
  {/if}
  <Button small icon={Rss} onclick={() => (feedsOpen = true)}>{t('Feeds')}</Button>
</div>
<Alert message={list.error} />

{#if list.data?.items.length}
  {const { page, perPage, totalItems } = $derived(list.data)}
  {const isLast = $derived(page * perPage >= totalItems)}
  <ul
    class="card"
    hidden={!chats.length}
    data-selectable
    aria-label={t('Chats')}
    aria-busy={list.loading}
    {@attach loaded && returnToRow}
  >
    {#each chats as chat (chat.id)}
      <ChatRow
        {chat}
        path={listPath(scope)}
        agent={agents.find(chat.agent)?.name}
        folder={folders?.data?.find(({ id }) => id === chat.folder)?.name}
        {selection}
      />
    {/each}
  </ul>
  {#if page > 1 || !isLast}
    <nav class="row" aria-label={t('Pages')}>
      <Button small data-repeatable disabled={page < 2} onclick={() => turnTo(page - 1)}>{t('Newer')}</Button>
      <span class="muted">{t('Page {page}', { page })}</span>
      <Button small data-repeatable disabled={isLast} onclick={() => turnTo(page + 1)}>{t('Older')}</Button>
    </nav>
  {/if}
{:else if list.data?.totalItems}
  <EmptyState icon={MessagesSquare} title={t('The list ends before this page')}>
    <Button onclick={() => turnTo(1)}>{t('Show the newest')}</Button>
  </EmptyState>
{:else if list.data && isFiltered}
  {const byInsights = $derived(filter.sentiment || filter.resolved || filter.topic)}
  <EmptyState
    icon={MessagesSquare}
    title={t('No chat matches')}
    message={byInsights
      ? t('Only chats that have been summarized have a sentiment, an outcome and topics.')
      : t('Archived and internal chats are left out unless you ask for them.')}
  />
{:else if list.data}
  <EmptyState
    icon={MessagesSquare}
    title={t('No chats yet')}
    message={t('Chats from every channel appear here as they happen.')}
  />
{/if}

{#if selection.active}<div class="card selected">
    <SelectionBar {selection} onclose={endSelection} />
  </div>{/if}
{#if feedsOpen}<FeedsDialog filter={query.slice(1)} onclose={() => (feedsOpen = false)} />{/if}

<style>
  [role='status'] {
    flex: 1;
  }

  .count {
    outline: 0;
  }

  .selected {
    position: sticky;
    bottom: -2rem;
    align-self: center;
    width: min(22rem, 100%);
    padding: 0.35rem;
    box-shadow: var(--shadow-lg);
  }

  ul {
    margin: -0.4rem 0 0;
    padding: 0;
    overflow: hidden;
    list-style: none;
  }

  nav {
    justify-content: center;
    gap: 1rem;
  }
</style>
