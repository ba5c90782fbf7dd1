<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { FieldError, Submission } from '../../../components/submission.svelte';
  import { auth, type Prompt } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../EditDialog.svelte';
  import { RecordEdit } from '../recordEdit.svelte';
  import type { Records } from '../records.svelte';
  import { variablesHint } from '../variablesHint';
  import GroupChoice from './GroupChoice.svelte';

  interface Props {
    prompts: Records<Prompt>;
    prompt: Partial<Prompt>;
    onclose: () => void;
  }

  let { prompts, prompt, onclose }: Props = $props();

  const { id, command = '', title = '', content = '', everyone, groups = [] } = untrack(() => prompt);
  const audience = everyone ? 'everyone' : groups.length ? 'groups' : 'me';
  // The groups are text, because a field counts as changed when its value is not the same one.
  const edit = untrack(
    () => new RecordEdit(prompts, id, { command, title, content, audience, groups: groups.join() }),
  );
  const fields = $derived(edit.fields);
  const chosen = $derived(fields.groups ? fields.groups.split(',') : []);
  const form = new Submission('command', 'title', 'content', 'groups');

  function chooseGroups(ids: string[]) {
    fields.groups = ids.join();
    form.errors = { ...form.errors, groups: undefined };
  }

  function sharing() {
    if (fields.audience !== 'groups') return { everyone: fields.audience === 'everyone', groups: [] };
    if (!chosen.length) throw new FieldError('groups', t('Choose at least one group.'));
    return { everyone: false, groups: chosen };
  }

  const save = () =>
    edit.save(({ audience, groups, ...changes }) => ({
      ...changes,
      ...((audience ?? groups) !== undefined && sharing()),
    }));
</script>

<EditDialog title={id ? t('Edit prompt') : t('Add prompt')} wide {form} {save} {onclose}>
  <div class="pair">
    <Field
      label={t('Command')}
      bind:value={fields.command}
      error={form.errors.command}
      hint={t('One word, to type after the slash.')}
      autocapitalize="none"
      required
    />
    <Field label={t('Title')} bind:value={fields.title} error={form.errors.title} />
  </div>
  <Field
    label={t('Text')}
    rows={7}
    bind:value={fields.content}
    error={form.errors.content}
    hint={variablesHint(
      t('Words in double braces, such as {example}, are blanks that you are asked for.', {
        example: '{{topic}}',
      }),
    )}
    required
  />
  {#if auth.isAdmin}
    <Select
      label={t('Who can use it')}
      bind:value={fields.audience}
      options={[
        { value: 'me', label: t('Only me') },
        { value: 'everyone', label: t('Everyone') },
        { value: 'groups', label: t('Some groups') },
      ]}
    />
    {#if fields.audience === 'groups'}
      <GroupChoice bind:chosen={() => chosen, chooseGroups} error={form.errors.groups} />
    {/if}
  {/if}
</EditDialog>
