<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { FieldError, Submission } from '../../../components/submission.svelte';
  import type { Agent, Provider } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import ToolPicker from '../tools/ToolPicker.svelte';
  import type { AgentWithTools } from '../tools/types';
  import { variablesHint } from '../../settings/variablesHint';
  import Advanced from './Advanced.svelte';
  import AgentGroups from './AgentGroups.svelte';
  import { lockIfSet } from './environment';
  import { formatJson, parseJson } from './jsonField';
  import { lostProvider } from './lostProvider';

  interface Props {
    providers: Provider[];
    agents: Records<Agent>;
    agent: Partial<AgentWithTools>;
    onclose: () => void;
  }

  let { providers, agents, agent, onclose }: Props = $props();

  const initial = untrack(() => agent);
  const {
    id,
    name = '',
    slug = '',
    provider = '',
    model = '',
    instructions = '',
    contextSize,
    maxTokens,
  } = initial;
  const edit = new RecordEdit(
    untrack(() => agents),
    id,
    {
      ...{ name, slug, provider, model, instructions },
      // The server's 0 means "not set", which an empty box says better.
      contextSize: contextSize || null,
      maxTokens: maxTokens || null,
      // As text, because a field counts as changed when its value is not the same one.
      tools: JSON.stringify(initial.tools ?? []),
      maxSteps: initial.maxSteps || null,
      options: formatJson(initial.options),
      inputPrice: initial.inputPrice || null,
      cachedInputPrice: initial.cachedInputPrice || null,
      outputPrice: initial.outputPrice || null,
    },
  );
  const fields = $derived(edit.fields);
  const tools: string[] = $derived(JSON.parse(fields.tools));

  const sources = $derived([
    ...providers.map(({ id, name }) => ({ value: id, label: name })),
    { value: '', label: lostProvider(initial) ? t('Choose a provider') : t('None: it only reports history') },
  ]);
  const form = new Submission(
    'name',
    'provider',
    'model',
    'instructions',
    'contextSize',
    'maxTokens',
    'tools',
    'maxSteps',
    'slug',
    'options',
    'groups',
    'inputPrice',
    'cachedInputPrice',
    'outputPrice',
  );
  const prices = $derived([
    ['inputPrice', t('Input'), t('Free|price')],
    ['cachedInputPrice', t('Cached input'), t('As input')],
    ['outputPrice', t('Output'), t('Free|price')],
  ] as const);

  /** Null for everyone. */
  let groups = $state.raw(initial.groups?.length ? initial.groups : null);

  function groupChanges() {
    if (groups?.length === 0) throw new FieldError('groups', t('Choose at least one group.'));
    const isSame = `${groups?.toSorted() ?? []}` === `${initial.groups?.toSorted() ?? []}`;
    // The whole list is sent: removing one group while another admin removes the other would open it to everyone.
    return isSame ? {} : { groups: groups ?? [] };
  }

  const save = () =>
    edit.save(({ options, tools, ...changes }) => ({
      ...changes,
      ...groupChanges(),
      // A model without a provider is the mark of an agent that has lost it.
      ...(changes.provider === '' && { model: '' }),
      ...(tools !== undefined && { tools: parseJson('tools', tools) }),
      ...(options !== undefined && { options: parseJson('options', options) }),
    }));
</script>

<EditDialog title={id ? t('Edit agent') : t('Add agent')} wide {form} {save} {onclose}>
  <Field label={t('Name')} bind:value={fields.name} error={form.errors.name} required />
  <div class="pair">
    <Select
      label={t('Provider')}
      options={sources}
      bind:value={fields.provider}
      error={form.errors.provider}
      hint={lostProvider(fields) && lostProvider(initial)
        ? t('Its provider was deleted, so it cannot reply.')
        : undefined}
      {...lockIfSet(initial, 'provider')}
    />
    {#if fields.provider}<Field
        label={t('Model')}
        bind:value={fields.model}
        error={form.errors.model}
        {...lockIfSet(initial, 'model')}
        required
      />{/if}
  </div>
  {#if fields.provider}
    <Field
      label={t('Instructions')}
      rows={5}
      bind:value={fields.instructions}
      error={form.errors.instructions}
      hint={variablesHint(t('The model gets these before every chat, along with the workspace’s.'))}
    />
    <div class="pair">
      <Field
        label={t('Context size')}
        type="number"
        min={0}
        bind:value={fields.contextSize}
        error={form.errors.contextSize}
        hint={t('In tokens. Leave empty for Ollama, llama.cpp and LM Studio, which are asked.')}
        {...lockIfSet(initial, 'contextSize')}
        placeholder={t('Not set')}
      />
      <Field
        label={t('Longest reply')}
        type="number"
        min={0}
        bind:value={fields.maxTokens}
        error={form.errors.maxTokens}
        hint={t('In tokens.')}
        placeholder={t('Not set')}
      />
    </div>
    <ToolPicker
      bind:chosen={() => tools, (chosen) => (fields.tools = JSON.stringify(chosen))}
      error={form.errors.tools}
    />
    {#if tools.length}
      <Field
        label={t('Most steps')}
        type="number"
        min={1}
        max={1000}
        bind:value={fields.maxSteps}
        error={form.errors.maxSteps}
        hint={t('A reply that has called the model this often ends, and can be continued.')}
        placeholder="25"
      />
    {/if}
    <AgentGroups bind:chosen={groups} error={form.errors.groups} />
    <fieldset>
      <legend>{t('Prices for a million tokens')}</legend>
      <div>
        {#each prices as [name, label, placeholder] (name)}
          <Field
            {label}
            {placeholder}
            type="number"
            min={0}
            step="any"
            bind:value={fields[name]}
            error={form.errors[name]}
          />
        {/each}
      </div>
    </fieldset>
  {/if}
  <Advanced invalid={!!(form.errors.slug ?? form.errors.options)}>
    <Field
      label={t('Slug')}
      bind:value={fields.slug}
      error={form.errors.slug}
      hint={t('Names this agent in the API. Left empty, it comes from the name.')}
    />
    {#if fields.provider}
      <Field
        label={t('Request options')}
        rows={3}
        bind:value={fields.options}
        error={form.errors.options}
        hint={t('JSON that is added to each request.')}
        placeholder={'{ "temperature": 0.2 }'}
        spellcheck="false"
      />
    {/if}
  </Advanced>
</EditDialog>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }

  legend {
    padding: 0 0 0.3rem;
    color: var(--text-muted);
    font-size: var(--text-sm);
  }

  fieldset div {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    align-items: end;
    gap: 0.75rem;
  }
</style>
