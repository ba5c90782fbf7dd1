<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../components/Button.svelte';
  import { toastError } from '../../components/toast.svelte';
  import type { Workspace } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { store } from '../../sync';
  import { chooseWorkspace } from '../../sync/actions';
  import RecordList, { type Row } from './RecordList.svelte';
  import { Records } from './records.svelte';
  import Section from './Section.svelte';
  import WorkspaceDialog from './WorkspaceDialog.svelte';

  const workspaces = new Records<Workspace>('workspaces');

  let editing = $state.raw<Partial<Workspace>>();

  function describe(workspace: Workspace): Row {
    const destination = workspaces.items?.find((other) => other !== workspace);
    const remove = () =>
      workspaces.delete(
        workspace.id,
        workspace.name,
        t('Its chats and folders move to {name}. The documents in its library are deleted.', {
          name: destination?.name ?? '',
        }),
      );
    const active = workspace.id === store.workspace?.id;
    const choose = () => chooseWorkspace(workspace.id).catch(toastError);
    return {
      title: workspace.name,
      detail: workspace.instructions || t('No instructions'),
      badge: active ? t('Active') : undefined,
      edit: () => (editing = workspace),
      more: destination && [
        ...(active ? [] : [{ label: t('Switch to it'), run: choose }]),
        { label: t('Delete'), danger: true, run: remove },
      ],
    };
  }
</script>

<Section
  title={t('Workspaces')}
  lead={t('A workspace has its own chats, and instructions that the model gets in each.')}
>
  {#snippet action()}<Button icon={Plus} onclick={() => (editing = {})}>
      {t('Add workspace')}
    </Button>{/snippet}
  <RecordList records={workspaces} {describe} />
</Section>

{#if editing}<WorkspaceDialog {workspaces} workspace={editing} onclose={() => (editing = undefined)} />{/if}
