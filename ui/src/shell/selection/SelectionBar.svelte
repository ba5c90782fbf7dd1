<!-- @component Says how many chats are selected, and has what can be done with them. -->
<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive';
  import ArchiveRestore from '@lucide/svelte/icons/archive-restore';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import Trash from '@lucide/svelte/icons/trash';
  import X from '@lucide/svelte/icons/x';
  import IconButton from '../../components/IconButton.svelte';
  import { toastError } from '../../components/toast.svelte';
  import type { Session } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import MoveDialog from '../folders/MoveDialog.svelte';
  import { archiveChats, deleteChats } from './changeChats';
  import type { Selection } from './selection.svelte';

  let { selection, onclose }: { selection: Selection; onclose: () => void } = $props();

  const chats = $derived(selection.chats);
  const areArchived = $derived(chats.length > 0 && chats.every(({ archived }) => archived));
  let busy = false;
  /** The dialog holds the chats as they were, since each leaves the selection as it is moved. */
  let moving = $state.raw<Session[]>();

  // After a failure the chats stay selected, for another try.
  async function run(action: () => Promise<void>) {
    if (busy) return;
    busy = true;
    await action().then(onclose, toastError);
    busy = false;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Escape' || document.querySelector(':modal')) return;
    event.stopPropagation();
    onclose();
  }
</script>

<svelte:document {onkeydown} />

<div class="row bar" role="group" aria-label={t('Selected chats')}>
  <label class="row">
    <input
      type="checkbox"
      aria-label={t('Select all')}
      title={t('Select all')}
      indeterminate={chats.length > 0 && !selection.isAll}
      bind:checked={() => selection.isAll, () => selection.toggleAll()}
    />
    <span class="truncate" aria-live="polite">{t('{count} selected', { count: chats.length })}</span>
  </label>
  <div class="row actions">
    <IconButton
      icon={FolderInput}
      label={t('Move')}
      disabled={!chats.length}
      onclick={() => (moving = chats)}
    />
    <IconButton
      icon={areArchived ? ArchiveRestore : Archive}
      label={areArchived ? t('Unarchive') : t('Archive')}
      disabled={!chats.length}
      onclick={() => run(() => archiveChats(chats, !areArchived))}
    />
    <IconButton
      icon={Trash}
      label={t('Delete')}
      disabled={!chats.length}
      onclick={() => run(() => deleteChats(chats))}
    />
    <IconButton icon={X} label={t('Stop selecting')} onclick={onclose} />
  </div>
</div>

{#if moving}<MoveDialog chats={moving} onmoved={onclose} onclose={() => (moving = undefined)} />{/if}

<style>
  /* Where the count is a long word, the actions get a line of their own. */
  .bar {
    flex-wrap: wrap;
    gap: 0 0.25rem;
    font-size: var(--text-sm);
    font-weight: 500;
  }

  .actions {
    gap: 0;
    margin-inline-start: auto;
  }

  label {
    gap: 0.6rem;
    min-width: 0;
    min-height: var(--control);
    padding-inline-start: 0.7rem;
  }

  input {
    flex: none;
    width: 1rem;
    height: 1rem;
    margin: 0;
  }
</style>
