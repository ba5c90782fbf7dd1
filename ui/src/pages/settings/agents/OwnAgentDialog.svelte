<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toast } from '../../../components/toast.svelte';
  import type { Agent } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { router } from '../../../lib/router.svelte';
  import { store } from '../../../sync';
  import Checklist from '../Checklist.svelte';
  import EditDialog from '../EditDialog.svelte';
  import { RecordEdit } from '../recordEdit.svelte';
  import type { Records } from '../records.svelte';
  import { variablesHint } from '../variablesHint';

  interface Props {
    agents: Records<Agent>;
    agent: Partial<Agent>;
    onclose: () => void;
  }

  let { agents, agent, onclose }: Props = $props();

  const { id, name = '', base = '', instructions = '', tools } = untrack(() => agent);
  // The tools are text, because a field counts as changed when its value is not the same one.
  const edit = untrack(
    () => new RecordEdit(agents, id, { name, base, instructions, tools: JSON.stringify(tools ?? []) }),
  );
  const fields = $derived(edit.fields);
  const form = new Submission('name', 'base', 'instructions', 'tools');

  const bases = $derived([
    ...(store.agent(fields.base) ? [] : [{ value: fields.base, label: t('Choose an agent') }]),
    ...store.sharedModels.map(({ id, name }) => ({ value: id, label: name })),
  ]);

  /** Whether a list has an entry, or the whole server that the entry is a tool of. */
  const gives = (list: string[], entry: string) =>
    list.includes(entry) || list.includes(entry.split('/')[0]!);

  const granted = $derived(store.agent(fields.base)?.tools ?? []);
  const wanted: string[] = $derived(JSON.parse(fields.tools));
  const offered = $derived([...new Set([...granted, ...wanted])].filter((entry) => gives(granted, entry)));
  const chosen = $derived(offered.filter((entry) => gives(wanted, entry)));

  function toolName(entry: string): string {
    const builtIn = new Map([
      ['web', t('Web')],
      ['history', t('History')],
      ['documents', t('Documents')],
    ]);
    return builtIn.get(entry) ?? entry;
  }

  function chooseBase(chosenBase: string) {
    fields.base = chosenBase;
    if (!id) fields.tools = JSON.stringify(granted);
  }

  async function save() {
    await edit.save(({ tools, ...changes }) => ({
      ...changes,
      ...((tools ?? changes.base) !== undefined && { tools: chosen }),
    }));
    if (id) return;
    const action = { label: t('Add documents'), run: () => router.go(`/library/${edit.id}`) };
    toast(t('Your agent is ready.'), { action });
  }
</script>

<EditDialog title={id ? t('Edit agent') : t('Add agent')} wide {form} {save} {onclose}>
  <div class="pair">
    <Field label={t('Name')} bind:value={fields.name} error={form.errors.name} required />
    <Select
      label={t('Based on')}
      options={bases}
      bind:value={() => fields.base, chooseBase}
      error={form.errors.base}
      hint={t('Yours has this agent’s model, limits, instructions and documents.')}
    />
  </div>
  <Field
    label={t('Instructions')}
    rows={7}
    bind:value={fields.instructions}
    error={form.errors.instructions}
    hint={variablesHint()}
  />
  {#if offered.length || form.errors.tools}
    <Checklist
      legend={t('Tools')}
      options={offered.map((entry) => ({ id: entry, name: toolName(entry) }))}
      bind:chosen={() => chosen, (entries) => (fields.tools = JSON.stringify(entries))}
      error={form.errors.tools}
    />
  {/if}
</EditDialog>
