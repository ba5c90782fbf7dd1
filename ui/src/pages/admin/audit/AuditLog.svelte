<!-- @component The audit log, newest first. Its filters and page are kept in the address. -->
<script lang="ts">
  import ScrollText from '@lucide/svelte/icons/scroll-text';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import EmptyState from '../../../components/EmptyState.svelte';
  import Select from '../../../components/Select.svelte';
  import { t } from '../../../lib/i18n';
  import { router } from '../../../lib/router.svelte';
  import { useQuery } from '../../../sync/query.svelte';
  import { withQuery } from '../../history/chats';
  import PersonSelect from '../../history/PersonSelect.svelte';
  import Section from '../../settings/Section.svelte';
  import AuditRow from './AuditRow.svelte';
  import type { AuditPage } from './entries';

  const pollInterval = 10_000;
  const kinds = $derived([
    { value: '', label: t('Everything') },
    { value: 'reads', label: t('Only reads') },
    { value: 'changes', label: t('Only changes') },
  ]);

  const filter = $derived(Object.fromEntries(router.query));
  const page = $derived(Number(filter.page) || 1);
  // New entries would push the rows of an older page down while it is being read.
  const log = useQuery<AuditPage>(
    () => withQuery('/api/chat/audit', filter),
    () => (page === 1 ? pollInterval : undefined),
  );
  let top = $state<HTMLElement>();

  function change(changes: Record<string, string>) {
    router.go(withQuery(router.path, { ...filter, page: '', ...changes }), { replace: true });
  }

  function turnTo(page: number) {
    router.go(withQuery(router.path, { ...filter, page: page > 1 ? String(page) : '' }));
    top?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Section
  title={t('Audit log')}
  lead={t(
    'Who read other people’s chats, and who changed people, groups, providers or keys. A read that is repeated within the hour is listed once.',
  )}
>
  <div bind:this={top} class="filters">
    <Select
      label={t('Kind')}
      hideLabel
      options={kinds}
      bind:value={() => filter.kind ?? '', (kind) => change({ kind })}
    />
    <PersonSelect value={filter.user ?? ''} onchange={(user) => change({ user })} />
  </div>
  <Alert message={log.error} />
  {#if log.data?.items.length}
    <ul class="card" aria-label={t('Entries')} aria-busy={log.loading}>
      {#each log.data.items as entry (entry.id)}<AuditRow {entry} />{/each}
    </ul>
  {:else if log.data}
    <EmptyState icon={ScrollText} title={t('No entries')} />
  {/if}
  {#if page > 1 || log.data?.hasMore}
    <nav class="row" aria-label={t('Pages')}>
      <Button small data-repeatable disabled={page < 2} onclick={() => turnTo(page - 1)}>{t('Newer')}</Button>
      <span class="muted">{t('Page {page}', { page })}</span>
      <Button small data-repeatable disabled={!log.data?.hasMore} onclick={() => turnTo(page + 1)}>
        {t('Older')}
      </Button>
    </nav>
  {/if}
</Section>

<style>
  .filters {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 14rem));
    gap: 0.5rem;
  }

  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  nav {
    justify-content: center;
    gap: 1rem;
  }
</style>
