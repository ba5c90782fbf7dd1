<!-- @component One library. It is made anew for another holder. -->
<script lang="ts">
  import LibraryBig from '@lucide/svelte/icons/library-big';
  import { untrack } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import Field from '../../components/Field.svelte';
  import Select from '../../components/Select.svelte';
  import { plural, t } from '../../lib/i18n';
  import { useQuery } from '../../sync/query.svelte';
  import AddFiles from './AddFiles.svelte';
  import DocumentList from './DocumentList.svelte';
  import type { Holder, Status } from './documents';
  import Passages from './Passages.svelte';
  import Progress from './Progress.svelte';
  import { uploadsOf } from './uploads.svelte';

  let { holder, editable }: { holder: Holder; editable: boolean } = $props();

  const typingPause = 250;
  const uploads = untrack(() => uploadsOf(holder));

  let typed = $state('');
  let words = $state('');
  let shown = $state<'all' | 'failed'>('all');
  let polling = $state(5000);

  const counts = useQuery<Partial<Record<Status, number>>>(
    () => `/api/chat/documents/status?${holder.field}=${holder.id}`,
    () => polling,
  );
  const { queued = 0, reading = 0, ready = 0, failed = 0 } = $derived(counts.data ?? {});
  const unread = $derived(queued + reading);
  const total = $derived(unread + ready + failed);

  $effect(() => void (polling = unread || uploads.busy ? 700 : 5000));
  $effect(() => void (uploads.busy || untrack(counts.reload)));
  $effect(() => void (failed || (shown = 'all')));
  $effect(() => {
    const next = typed.trim();
    const timer = setTimeout(() => (words = next), next ? typingPause : 0);
    return () => clearTimeout(timer);
  });
</script>

{#if editable}<AddFiles {uploads} compact={total > 0} />{/if}
{#if unread}<Progress label={t('Read|done')} done={total - unread} {total} />{/if}
<Alert message={counts.error} />

{#if total}
  <div class="row tools">
    <Field
      label={t('Search the library')}
      hideLabel
      type="search"
      placeholder={t('Search the library')}
      bind:value={typed}
    />
    {#if failed}
      <Select
        label={t('Show')}
        hideLabel
        bind:value={shown}
        options={[
          { value: 'all', label: plural(total, 'All {count} file', 'All {count} files') },
          { value: 'failed', label: t('{count} failed', { count: failed }) },
        ]}
      />
    {/if}
  </div>
  {#key `${shown} ${words}`}
    <DocumentList
      {holder}
      {words}
      onlyFailed={shown === 'failed'}
      uploads={editable ? uploads : undefined}
      version={`${queued} ${reading} ${ready} ${failed} ${uploads.busy}`}
      ondelete={counts.reload}
    />
  {/key}
  {#if words && shown === 'all'}<Passages {holder} {words} {ready} />{/if}
{:else if counts.data && !editable}
  <EmptyState
    icon={LibraryBig}
    title={t('No documents')}
    message={t('An admin can add some to this agent.')}
  />
{/if}

<style>
  .tools > :global(:first-child) {
    flex: 1;
    min-width: 0;
  }
</style>
