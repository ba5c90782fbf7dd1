<script lang="ts">
  import { untrack } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import { confirm } from '../../components/confirm.svelte';
  import Menu from '../../components/Menu.svelte';
  import { toastError } from '../../components/toast.svelte';
  import { pb, statusOf, type Page } from '../../lib/api';
  import { plural, t } from '../../lib/i18n';
  import { useQuery } from '../../sync/query.svelte';
  import { describe, documentsPath, type Holder, type LibraryDocument } from './documents';
  import { openDocument } from './open';
  import type { Uploads } from './uploads.svelte';

  interface Props {
    holder: Holder;
    /** Shows only the files with these words in their name. */
    words: string;
    onlyFailed: boolean;
    /** Absent when the user may only read. */
    uploads?: Uploads;
    /** The list is read again whenever this changes. */
    version: string;
    ondelete: () => void;
  }

  let { holder, words, onlyFailed, uploads, version, ondelete }: Props = $props();

  const badges = $derived({ queued: t('Waiting'), reading: t('Reading'), ready: '', failed: t('Failed') });
  /** Finds a replacement made elsewhere, which changes no count. */
  const pollInterval = 15_000;

  let page = $state(1);
  let picker = $state<HTMLInputElement>();
  let replacing = '';

  const perPage = $derived(words ? 5 : 50);
  const list = useQuery<Page<LibraryDocument>>(
    () => {
      const conditions = [
        `${holder.field} = {:id}`,
        words && 'name ~ {:name}',
        onlyFailed && 'status = "failed"',
      ];
      const name = words.slice(0, 200).replaceAll('\\', '');
      const filter = pb.filter(conditions.filter(Boolean).join(' && '), { id: holder.id, name });
      return `${documentsPath}?${new URLSearchParams({ filter, sort: '-created,id', page: `${page}`, perPage: `${perPage}` })}`;
    },
    () => pollInterval,
  );
  const total = $derived(list.data?.totalItems ?? 0);
  const lastPage = $derived(Math.max(1, Math.ceil(total / perPage)));

  $effect(() => void (version && untrack(list.reload)));
  $effect(() => void (page = Math.min(page, lastPage)));

  function chooseReplacement(id: string) {
    replacing = id;
    picker?.click();
  }

  function replace({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    if (input.files?.[0]) uploads?.replace(replacing, input.files[0]);
    input.value = '';
  }

  async function remove({ id, name }: LibraryDocument) {
    const message = t('The file and its text are erased. Replies keep the passages that they were given.');
    if (
      !(await confirm({ title: t('Delete {name}?', { name }), message, action: t('Delete'), danger: true }))
    )
      return;
    try {
      await pb.collection('documents').delete(id);
    } catch (error) {
      if (statusOf(error) !== 404) toastError(error);
    }
    ondelete();
  }
</script>

<Alert message={list.error} />
{#if list.data?.items.length}
  <ul class="card" aria-label={t('Documents')}>
    {#each list.data.items as item (item.id)}
      <li class="row" data-status={item.status}>
        <div>
          <button
            type="button"
            class="truncate"
            title={item.name}
            onclick={() => openDocument(item.id, item.name)}
          >
            <bdi>{item.name}</bdi>
          </button>
          <p class="muted">{describe(item)}</p>
        </div>
        {#if badges[item.status]}<span class="badge">{badges[item.status]}</span>{/if}
        {#if uploads}
          <Menu
            small
            label={t('More for {name}', { name: item.name })}
            items={[
              { label: t('Replace'), run: () => chooseReplacement(item.id) },
              { label: t('Delete'), danger: true, run: () => remove(item) },
            ]}
          />
        {/if}
      </li>
    {/each}
  </ul>
  {#if lastPage > 1}
    <nav class="row" aria-label={t('Pages of documents')}>
      <p class="muted">
        {plural(
          total,
          '{count} file, page {page} of {lastPage}',
          '{count} files, page {page} of {lastPage}',
          { page, lastPage },
        )}
      </p>
      <Button small disabled={page === 1} onclick={() => page--}>{t('Newer')}</Button>
      <Button small disabled={page === lastPage} onclick={() => page++}>{t('Older')}</Button>
    </nav>
  {/if}
{/if}
<input bind:this={picker} type="file" hidden onchange={replace} />

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    padding-block: 0.6rem;
    padding-inline: 1rem 0.75rem;
  }
  li:not(:first-child) {
    border-top: 1px solid var(--border);
  }
  li > div,
  nav p {
    flex: 1;
    min-width: 0;
  }
  button {
    display: block;
    max-width: 100%;
    padding: 0;
    font-weight: 500;
  }
  button:hover {
    text-decoration: underline;
  }
  [data-status='failed'] p {
    color: var(--danger);
  }
  [data-status='failed'] .badge {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
