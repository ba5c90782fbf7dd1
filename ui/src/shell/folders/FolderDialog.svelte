<!-- @component Renames a folder or, without one, adds one to the active workspace. -->
<script lang="ts">
  import PromptDialog from '../../components/PromptDialog.svelte';
  import type { FolderName } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { newId } from '../../lib/id';
  import { store, sync } from '../../sync';
  import { addFolder, renameFolder } from './folders';

  let { folder, onclose }: { folder?: FolderName; onclose: () => void } = $props();

  const id = newId();

  async function save(name: string) {
    if (folder) return renameFolder(folder.id, name);
    await addFolder(id, name, store.workspace?.id ?? '');
    sync.loader.showFolder(id, true);
  }
</script>

<PromptDialog
  title={folder ? t('Rename folder') : t('New folder')}
  label={t('Name')}
  required
  value={folder?.name ?? ''}
  {save}
  {onclose}
/>
