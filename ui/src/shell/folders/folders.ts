import { confirm } from '../../components/confirm.svelte';
import { pb, type Folder, type FolderName } from '../../lib/api';
import { t } from '../../lib/i18n';
import { sync } from '../../sync';
import { ignoreMissing } from '../../sync/requests';

/** It is safe to repeat with the same id, also under another name, as after a lost answer. */
export async function addFolder(id: string, name: string, workspace: string): Promise<Folder> {
  const folder = await pb.collection('folders').create({ id, name, workspace });
  if (folder.name !== name) return renameFolder(id, name);
  await sync.refresh();
  return folder;
}

export async function renameFolder(id: string, name: string): Promise<Folder> {
  const folder = await pb.collection('folders').update(id, { name });
  await sync.refresh();
  return folder;
}

/** Asks first. */
export async function deleteFolder({ id, name }: FolderName) {
  const message = t('The chats in “{name}” are kept, outside any folder.', { name });
  if (!(await confirm({ title: t('Delete this folder?'), message, action: t('Delete'), danger: true })))
    return;
  await pb.collection('folders').delete(id).catch(ignoreMissing);
  await sync.refresh();
}
