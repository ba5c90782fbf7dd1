<script lang="ts">
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import Plus from '@lucide/svelte/icons/plus';
  import IconButton from '../../components/IconButton.svelte';
  import Lazy from '../../components/Lazy.svelte';
  import type { FolderName } from '../../lib/api';
  import { plural, t } from '../../lib/i18n';
  import { store } from '../../sync';
  import { layout } from '../layout.svelte';
  import MoreLink from '../MoreLink.svelte';
  import type { Selection } from '../selection/selection.svelte';
  import SidebarHeading from '../SidebarHeading.svelte';
  import SidebarLink from '../SidebarLink.svelte';
  import FolderRow from './FolderRow.svelte';
  import { foldersInBrief, listedFolders } from './listed';

  let { selection }: { selection: Selection } = $props();

  const folders = $derived(listedFolders());
  const total = $derived(store.folders.length);
  /** The dialog is for a new folder unless it has one. */
  let dialog = $state.raw<{ folder?: FolderName }>();
</script>

{#if total}
  <SidebarHeading text={t('Folders')}>
    <IconButton icon={Plus} label={t('New folder')} small onclick={() => (dialog = {})} />
  </SidebarHeading>
  <ul aria-label={t('Folders')}>
    {#each folders as folder (folder.id)}
      <FolderRow {folder} {selection} onrename={() => (dialog = { folder })} />
    {/each}
  </ul>
  {#if layout.allFoldersShown ? total > foldersInBrief : total > folders.length}
    <MoreLink onclick={() => (layout.allFoldersShown = !layout.allFoldersShown)}>
      {layout.allFoldersShown
        ? t('Show fewer folders')
        : plural(total, 'Show {count} folder', 'Show all {count} folders')}
    </MoreLink>
  {/if}
{:else if store.workspace}
  <SidebarLink icon={FolderPlus} label={t('New folder')} onclick={() => (dialog = {})} />
{/if}

{#if dialog}
  <Lazy
    load={() => import('./FolderDialog.svelte')}
    folder={dialog.folder}
    onclose={() => (dialog = undefined)}
  />
{/if}

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
</style>
