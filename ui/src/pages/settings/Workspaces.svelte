<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../components/Button.svelte';
  import { toastError } from '../../components/toast.svelte';
  import type { Workspace } from '../../lib/api';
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
        `Its chats move to ${destination?.name}. The documents in its library are deleted.`,
      );
    const active = workspace.id === store.workspace?.id;
    const choose = () => chooseWorkspace(workspace.id).catch(toastError);
    return {
      title: workspace.name,
      detail: workspace.instructions || 'No instructions',
      badge: active ? 'Active' : undefined,
      edit: () => (editing = workspace),
      more: destination && [
        ...(active ? [] : [{ label: 'Switch to it', run: choose }]),
        { label: 'Delete', danger: true, run: remove },
      ],
    };
  }
</script>

<Section
  title="Workspaces"
  lead="A workspace has its own chats, and instructions that the model gets in each."
>
  {#snippet action()}<Button icon={Plus} onclick={() => (editing = {})}>Add workspace</Button>{/snippet}
  <RecordList records={workspaces} {describe} />
</Section>

{#if editing}<WorkspaceDialog {workspaces} workspace={editing} onclose={() => (editing = undefined)} />{/if}
