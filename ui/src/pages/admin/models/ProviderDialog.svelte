<script lang="ts">
  import { untrack } from 'svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import type { Agent, Provider } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { newId } from '../../../lib/id';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import Advanced from './Advanced.svelte';
  import { ConnectionCheck } from './connectionCheck.svelte';
  import { lockIfSet } from './environment';
  import { parseJson } from './jsonField';
  import ModelPicker from './ModelPicker.svelte';
  import { firstPreset, isAskedForSize, presets } from './presets';

  interface Props {
    providers: Records<Provider>;
    agents: Records<Agent>;
    provider: Partial<Provider>;
    onclose: () => void;
  }

  let { providers, agents, provider, onclose }: Props = $props();

  const kinds = $derived(
    presets.map(({ preset, name }) => ({ value: preset, label: preset ? name : t('Other') })),
  );
  const apis = $derived([
    { value: 'openai', label: t('OpenAI-compatible') },
    { value: 'responses', label: 'OpenAI Responses' },
    { value: 'anthropic', label: 'Anthropic' },
    { value: 'ollama', label: 'Ollama' },
  ] as const);
  const continuations = $derived([
    { value: 'auto', label: t('Automatic') },
    { value: 'instruct', label: t('Ask the model to go on') },
    { value: 'prefill', label: t('Prefill the saved text (the model must support it)') },
    { value: 'off', label: t('Keep the text and stop') },
  ] as const);

  const initial = untrack(() => ({ ...firstPreset, concurrency: 0, pool: '', ...provider }));
  const { preset, name, url, api, concurrency, pool } = initial;
  const edit = new RecordEdit(
    untrack(() => providers),
    initial.id,
    {
      ...{ preset, name, url, api, concurrency, pool, continue: initial.continue },
      ...{ key: '', clearKey: false, headers: '', clearHeaders: false },
    },
  );
  const fields = $derived(edit.fields);
  const form = new Submission('name', 'url', 'key', 'headers', 'concurrency', 'pool');

  const stored = $derived(providers.find(edit.id));
  const hasKey = $derived(!!initial.hasKey && !initial.fromEnvironment?.key);
  const headerNames = $derived(initial.headerNames?.join(', '));
  const withdrawn = Object.entries(initial.withdrawn ?? {})
    .map(([model, refused]) => `${refused.join(', ')} (${model})`)
    .join('; ');
  const moved = $derived(fields.url.trim().replace(/\/+$/, '') !== url.replace(/\/+$/, ''));

  const unusedInPool = $derived(
    fields.pool ? { disabled: true, required: false, hint: t('Not used by a pool of workers.') } : {},
  );

  /** Secrets go with the URL on screen, or another admin's change of URL would get them. */
  function secrets() {
    const { url, key, clearKey, headers, clearHeaders } = fields;
    if (!key && !clearKey && !headers.trim() && !clearHeaders) return {};
    const typedHeaders = () => (headers.trim() ? parseJson('headers', headers) : undefined);
    return { url, clearKey, key: clearKey ? '' : key, headers: clearHeaders ? {} : typedHeaders() };
  }

  const withSecrets = (values: object) => ({
    ...values,
    headers: undefined,
    clearHeaders: undefined,
    ...secrets(),
  });

  function choose(kind: Provider['preset']) {
    const former = presets.find(({ preset }) => preset === fields.preset);
    const chosen = presets.find(({ preset }) => preset === kind) ?? firstPreset;
    fields.preset = kind;
    if (!initial.fromEnvironment?.api) fields.api = chosen.api;
    if (!initial.fromEnvironment?.continue) fields.continue = chosen.continue;
    // A name or an address that was typed or saved stays.
    for (const field of ['name', 'url'] as const) {
      if (!fields[field] || (!initial.id && fields[field] === former?.[field])) fields[field] = chosen[field];
    }
  }

  const check = new ConnectionCheck(() => ({ ...fields, name: '', concurrency: 0, continue: '' }));
  let checkedVersion = $state<string>();
  const models = $derived(check.models);
  const picked = new SvelteSet<string>();
  const taken = $derived(
    agents.items?.filter((agent) => agent.provider === edit.id).map(({ model }) => model) ?? [],
  );

  async function connect() {
    checkedVersion = stored?.updated;
    await check.run(() => withSecrets({ ...fields, id: stored?.id }));
    if (models?.length === 1 && models[0]) picked.add(models[0].id);
  }

  // If a step fails, saving again goes on from there and makes nothing twice.
  const agentIds: Record<string, string> = {};

  async function save() {
    const wanted = models?.filter(({ id }) => picked.has(id) && !taken.includes(id)) ?? [];
    await edit.save(withSecrets);
    for (const { id: model, contextSize: listedSize } of wanted) {
      const contextSize = isAskedForSize(fields.preset) ? 0 : listedSize;
      agentIds[model] ??= newId();
      await agents.create(agentIds[model], { name: model, provider: edit.id, model, contextSize });
    }
  }

  function keyHint() {
    if (!hasKey) return t('Local servers usually need none.');
    return moved
      ? t('The saved key stays with the old URL. Enter it again, or remove it.')
      : t('A key is saved. Leave this empty to keep it.');
  }

  function headersHint() {
    if (!headerNames) return t('Like the key, they are not shown again.');
    return moved
      ? t('Saved for the old URL: {names}. Enter them again, or remove them.', { names: headerNames })
      : t('Saved: {names}. Leave this empty to keep them, or enter them all again.', { names: headerNames });
  }
</script>

<EditDialog title={initial.id ? t('Edit provider') : t('Add provider')} wide {form} {save} {onclose}>
  <div class="pair">
    <Select label={t('Preset')} options={kinds} bind:value={() => fields.preset, choose} />
    <Field label={t('Name')} bind:value={fields.name} error={form.errors.name} required />
  </div>
  <Field
    label={t('URL')}
    type="url"
    bind:value={fields.url}
    error={form.errors.url}
    hint={t('The API’s base address, as the Chatkeep server reaches it.')}
    placeholder={fields.preset === 'azure'
      ? 'https://RESOURCE.openai.azure.com/openai/v1'
      : 'https://example.com/v1'}
    required
    {...lockIfSet(initial, 'url')}
    {...unusedInPool}
  />
  <Field
    label={t('API key')}
    type="password"
    autocomplete="new-password"
    bind:value={fields.key}
    error={form.errors.key}
    disabled={fields.clearKey}
    hint={keyHint()}
    {...lockIfSet(initial, 'key')}
    {...unusedInPool}
  />
  {#if hasKey}
    <label class="row muted">
      <input type="checkbox" bind:checked={fields.clearKey} />
      {t('Remove the saved key')}
    </label>
  {/if}

  <Advanced
    invalid={!!(form.errors.headers ?? form.errors.concurrency ?? form.errors.pool) ||
      !!pool ||
      (moved && !!headerNames)}
  >
    <div class="pair">
      <Select label={t('Protocol')} options={apis} bind:value={fields.api} {...lockIfSet(initial, 'api')} />
      <Field
        label={t('Replies at once')}
        type="number"
        min={0}
        bind:value={fields.concurrency}
        error={form.errors.concurrency}
        hint={t('Further ones wait. 0 is no limit.')}
      />
    </div>
    <Select
      label={t('When a reply is cut off')}
      options={continuations}
      bind:value={fields.continue}
      {...lockIfSet(initial, 'continue')}
    />
    <Field
      label={t('Pool of workers')}
      bind:value={fields.pool}
      error={form.errors.pool}
      hint={t('The pool whose workers make these calls. Leave it empty to have the server call the URL.')}
      spellcheck="false"
      autocapitalize="off"
    />
    <Field
      label={t('Extra headers')}
      rows={3}
      bind:value={fields.headers}
      disabled={fields.clearHeaders}
      hint={headersHint()}
      error={form.errors.headers}
      placeholder={'{ "X-Team": "research" }'}
      spellcheck="false"
      {...unusedInPool}
    />
    {#if headerNames}
      <label class="row muted">
        <input type="checkbox" bind:checked={fields.clearHeaders} />
        {t('Remove the saved headers')}
      </label>
    {/if}
  </Advanced>

  <div class="row">
    <Button busy={check.busy} onclick={connect}>{t('Check connection')}</Button>
    {#if !models}<span class="muted">{t('to see its models and add them as agents')}</span>{/if}
  </div>
  <Alert message={check.failure} />
  {#if models}<ModelPicker {models} {taken} {picked} connected={checkedVersion === stored?.updated} />{/if}
  {#if models && fields.preset === 'azure'}
    <p class="muted">
      {t('Azure lists models, but calls deployments. An agent’s model must be a deployment’s name.')}
    </p>
  {/if}
  {#if withdrawn}
    <p class="muted">
      {t('No longer sent, because it was refused: {names}. Saving tries it again.', { names: withdrawn })}
    </p>
  {/if}
</EditDialog>
