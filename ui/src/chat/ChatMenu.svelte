<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive';
  import Download from '@lucide/svelte/icons/download';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Pin from '@lucide/svelte/icons/pin';
  import Share from '@lucide/svelte/icons/share';
  import Trash from '@lucide/svelte/icons/trash';
  import { confirm } from '../components/confirm.svelte';
  import Lazy from '../components/Lazy.svelte';
  import Menu, { type MenuItem } from '../components/Menu.svelte';
  import { toastError, toastUndo } from '../components/toast.svelte';
  import { auth, type Session } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { sync } from '../sync';
  import { deleteChat, updateChat } from '../sync/actions';
  import { titleOf } from '../sync/records';
  import RenameDialog from './RenameDialog.svelte';

  interface Props {
    session: Session;
    label: string;
    small?: boolean;
    /** Begins a selection with this chat, in a list that has one. */
    onselect?: () => void;
  }

  let { session, label, small, onselect }: Props = $props();

  const dialogs = {
    share: () => import('../pages/history/tools/ShareDialog.svelte'),
    export: () => import('../pages/history/tools/ExportDialog.svelte'),
  };

  let renaming = $state(false);
  let moving = $state(false);
  let dialog = $state<keyof typeof dialogs>();
  let head = $state<string>();

  /** Both dialogs act on the branch in view, if the chat is open. */
  async function openDialog(name: keyof typeof dialogs) {
    head = await sync.showing(session.id)[0]?.branchEnd();
    dialog = name;
  }

  async function toggleArchived(chat: Session) {
    const { id, archived } = chat;
    await updateChat(id, { archived: !archived });
    if (!archived)
      toastUndo(t('“{title}” archived', { title: titleOf(chat) }), () => updateChat(id, { archived }));
  }

  async function remove(chat: Session) {
    const message = t('“{title}” and its files will be deleted for good.', { title: titleOf(chat) });
    if (!(await confirm({ title: t('Delete this chat?'), message, action: t('Delete'), danger: true })))
      return;
    await deleteChat(chat.id);
    if (router.path === `/c/${chat.id}`) router.go('/', { replace: true });
  }

  const mayChange = $derived(session.owner === auth.user?.id && !session.reported);
  const mayRemove = $derived(mayChange || (auth.isAdmin && (session.reported || !session.owner)));

  const items = $derived<(MenuItem | false)[]>([
    mayChange && { label: t('Rename'), icon: Pencil, run: () => (renaming = true) },
    mayChange && {
      label: session.pinned ? t('Unpin') : t('Pin'),
      icon: Pin,
      run: () => updateChat(session.id, { pinned: !session.pinned }).catch(toastError),
    },
    mayChange && { label: t('Move'), icon: FolderInput, run: () => (moving = true) },
    mayRemove && {
      label: session.archived ? t('Unarchive') : t('Archive'),
      icon: Archive,
      run: () => toggleArchived(session).catch(toastError),
    },
    !!onselect && { label: t('Select'), icon: ListChecks, run: onselect },
    { label: t('Share'), icon: Share, divided: mayRemove, run: () => openDialog('share').catch(toastError) },
    { label: t('Export'), icon: Download, run: () => openDialog('export').catch(toastError) },
    mayRemove && {
      label: t('Delete'),
      icon: Trash,
      danger: true,
      divided: true,
      run: () => remove(session).catch(toastError),
    },
  ]);
</script>

<Menu {label} items={items.filter((item) => !!item)} {small} />
{#if renaming}<RenameDialog {session} onclose={() => (renaming = false)} />{/if}
{#if moving}
  <Lazy
    load={() => import('../shell/folders/MoveDialog.svelte')}
    chats={[session]}
    onclose={() => (moving = false)}
  />
{/if}
{#if dialog}<Lazy load={dialogs[dialog]} {session} {head} onclose={() => (dialog = undefined)} />{/if}
