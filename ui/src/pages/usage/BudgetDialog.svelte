<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../components/Field.svelte';
  import Select from '../../components/Select.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { t } from '../../lib/i18n';
  import { store } from '../../sync';
  import EditDialog from '../settings/EditDialog.svelte';
  import { RecordEdit } from '../settings/recordEdit.svelte';
  import type { Records } from '../settings/records.svelte';
  import type { Budget, Unit } from './usage';

  const subjects = ['user', 'group', 'key'] as const;
  type Subject = (typeof subjects)[number];

  interface Props {
    budgets: Records<Budget>;
    budget: Partial<Budget>;
    /** Whom a budget can be for, by their ids. */
    names: Record<Subject, Map<string, string>>;
    onclose: () => void;
  }

  let { budgets, budget, names, onclose }: Props = $props();

  const initial = untrack(() => budget);
  const { id, user = '', group = '', key = '', pooled = false, period = 'month' } = initial;
  const edit = new RecordEdit(
    untrack(() => budgets),
    id,
    { user, group, key, pooled, period, tokens: initial.tokens || null, cost: initial.cost || null },
  );
  const fields = $derived(edit.fields);
  const form = new Submission(...subjects, 'tokens', 'cost');

  const hasPrices = $derived(store.agents.some((agent) => agent.inputPrice || agent.outputPrice));
  let subject = $state<Subject | ''>(subjects.find((name) => initial[name]) ?? '');
  let unit = $state<Unit>(initial.cost || (!id && untrack(() => hasPrices)) ? 'cost' : 'tokens');

  const labels = $derived({ user: t('Person'), group: t('Group'), key: t('Key') });
  const kinds = $derived([
    { value: '', label: t('Everyone') },
    { value: 'user', label: t('One person') },
    { value: 'group', label: t('A group') },
    { value: 'key', label: t('An API key') },
  ] as const);
  const sharing = $derived([
    { value: 'each', label: subject === 'key' ? t('For each visitor') : t('For each person') },
    { value: 'pooled', label: t('For all of them together') },
  ]);
  const periods = $derived([
    { value: 'day', label: t('A day') },
    { value: 'month', label: t('A month') },
  ] as const);
  const units = $derived([
    { value: 'cost', label: t('Cost') },
    { value: 'tokens', label: t('Tokens') },
  ] as const);

  function choicesOf(kind: Subject) {
    const choices = [...names[kind]].map(([value, label]) => ({ value, label }));
    return [{ value: '', label: t('Choose…') }, ...choices.sort((a, b) => a.label.localeCompare(b.label))];
  }

  function chooseSubject(chosen: Subject | '') {
    subject = chosen;
    Object.assign(fields, { user: '', group: '', key: '', pooled: chosen === 'key' });
  }

  function chooseUnit(chosen: Unit) {
    unit = chosen;
    Object.assign(fields, { tokens: null, cost: null });
  }
</script>

<EditDialog title={id ? t('Edit budget') : t('Add budget')} wide {form} save={() => edit.save()} {onclose}>
  <div class="pair">
    <Select label={t('Whom it is for')} options={kinds} bind:value={() => subject, chooseSubject} />
    {#if subject}
      <Select
        label={labels[subject]}
        options={choicesOf(subject)}
        bind:value={fields[subject]}
        error={form.errors[subject]}
        required
      />
    {/if}
  </div>
  <div class="pair">
    <Select label={t('Measure|noun')} options={units} bind:value={() => unit, chooseUnit} />
    <Field
      label={t('Limit')}
      type="number"
      min={unit === 'cost' ? 0.000001 : 1}
      step={unit === 'cost' ? 'any' : 1}
      bind:value={fields[unit]}
      error={form.errors.tokens ?? form.errors.cost}
      hint={unit === 'tokens'
        ? t('Input and output together.')
        : hasPrices
          ? t('By the agents’ prices. An agent without prices stays usable.')
          : t('No agent has prices yet, so this limits nothing.')}
      required
    />
  </div>
  <div class="pair">
    <Select
      label={t('Period')}
      options={periods}
      bind:value={fields.period}
      hint={t('Days and months begin at midnight in UTC.')}
    />
    {#if subject !== 'user'}
      <Select
        label={t('The limit holds')}
        options={sharing}
        bind:value={
          () => (fields.pooled ? 'pooled' : 'each'), (value) => (fields.pooled = value === 'pooled')
        }
      />
    {/if}
  </div>
</EditDialog>
