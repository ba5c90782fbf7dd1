<script lang="ts">
  import FolderIcon from '@lucide/svelte/icons/folder';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Pencil from '@lucide/svelte/icons/pencil';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import Trash from '@lucide/svelte/icons/trash';
  import Menu, { type MenuItem } from '../../components/Menu.svelte';
  import { toastError } from '../../components/toast.svelte';
  import type { FolderName } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { sync } from '../../sync';
  import { titleOf } from '../../sync/records';
  import ChatLine from '../ChatLine.svelte';
  import { layout } from '../layout.svelte';
  import MoreLink from '../MoreLink.svelte';
  import type { Selection } from '../selection/selection.svelte';
  import SidebarRow from '../SidebarRow.svelte';
  import { dropInto } from './drag';
  import { chatsIn, chatsPerFolder, isOpen } from './listed';

  interface Props {
    folder: FolderName;
    selection: Selection;
    onrename: () => void;
  }

  let { folder, selection, onrename }: Props = $props();

  const open = $derived(isOpen(folder.id));
  const chats = $derived(chatsIn(folder.id));
  const shown = $derived(open ? chats.slice(0, chatsPerFolder) : []);
  const Icon = $derived(open ? FolderOpen : FolderIcon);

  function startChat() {
    layout.drawerOpen = false;
    router.go(`/?folder=${folder.id}`);
  }

  async function remove(doomed: FolderName) {
    await (await import('./folders')).deleteFolder(doomed);
  }

  const items: MenuItem[] = $derived([
    { label: t('New chat in this folder'), icon: SquarePen, run: startChat },
    { label: t('Rename'), icon: Pencil, run: onrename },
    {
      label: t('Delete folder'),
      icon: Trash,
      danger: true,
      divided: true,
      run: () => remove(folder).catch(toastError),
    },
  ]);
</script>

<li {@attach dropInto(folder)}>
  <SidebarRow chats={chats.slice(shown.length)}>
    <button
      type="button"
      class="row"
      aria-expanded={open}
      data-repeatable
      onclick={() => sync.loader.showFolder(folder.id, !open)}
    >
      <Icon size={17} color="var(--text-muted)" /><span class="truncate" dir="auto">{folder.name}</span>
    </button>
    {#snippet menu()}<Menu
        label={t('Options for the folder {name}', { name: folder.name })}
        {items}
        small
      />{/snippet}
  </SidebarRow>
  {#if open}
    <div class="chats">
      <ul aria-label={folder.name}>
        {#each shown as session (session.id)}<ChatLine
            id={session.id}
            title={titleOf(session)}
            {session}
            {selection}
          />{/each}
      </ul>
      {#if chats.length >= chatsPerFolder}
        <MoreLink href="/history?folder={folder.id}">{t('Show all its chats')}</MoreLink>
      {:else if !sync.loader.loadedFolders.includes(folder.id)}
        {#if sync.loader.offline}<p class="muted">{t('Its chats load when you are back online.')}</p>{/if}
      {:else if !chats.length}
        <p class="muted">{t('No chats yet')}</p>
      {/if}
    </div>
  {/if}
</li>

<style>
  li {
    border-radius: var(--radius);
  }

  button {
    flex: 1;
    gap: 0.65rem;
    min-width: 0;
    height: 100%;
    padding-inline: 0.7rem 0.3rem;
    border-radius: inherit;
    outline-offset: -2px;
  }

  /* The chats' titles start where the folder's name does. */
  .chats {
    margin-inline-start: 1.2rem;
    padding-inline-start: 0.45rem;
    border-inline-start: 1px solid var(--border);
  }

  ul {
    margin: 0;
    padding: 0;
  }

  p {
    padding: 0.35rem 0.7rem;
    font-size: 0.8125rem;
  }
</style>
