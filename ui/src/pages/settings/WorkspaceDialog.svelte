<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../components/Field.svelte';
  import { Submission } from '../../components/submission.svelte';
  import type { Workspace } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import EditDialog from './EditDialog.svelte';
  import { RecordEdit } from './recordEdit.svelte';
  import type { Records } from './records.svelte';
  import { variablesHint } from './variablesHint';

  interface Props {
    workspaces: Records<Workspace>;
    workspace: Partial<Workspace>;
    onclose: () => void;
  }

  let { workspaces, workspace, onclose }: Props = $props();

  const { id, name = '', instructions = '' } = untrack(() => workspace);
  const edit = untrack(() => new RecordEdit(workspaces, id, { name, instructions }));
  const form = new Submission('name', 'instructions');
</script>

<EditDialog
  title={id ? t('Edit workspace') : t('Add workspace')}
  wide
  {form}
  save={() => edit.save()}
  {onclose}
>
  <Field label={t('Name')} bind:value={edit.fields.name} error={form.errors.name} required />
  <Field
    label={t('Instructions')}
    rows={8}
    bind:value={edit.fields.instructions}
    error={form.errors.instructions}
    hint={variablesHint(t('The model gets these in every chat of this workspace, along with the agent’s.'))}
    placeholder={t('I run a small bakery. Answer briefly, and use metric units.')}
  />
</EditDialog>
