<!-- @component Makes an API key. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { FieldError, Submission } from '../../../components/submission.svelte';
  import { auth, pb } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { sync } from '../../../sync';
  import EditDialog from '../EditDialog.svelte';
  import { keysPath, type IssuedKey } from './keys';

  let { oncreate, onclose }: { oncreate: (key: IssuedKey) => void; onclose: () => void } = $props();

  const day = 24 * 60 * 60 * 1000;
  const lifetimes = $derived([
    { value: 0, label: t('Never') },
    { value: 7, label: t('In 7 days') },
    { value: 30, label: t('In 30 days') },
    { value: 90, label: t('In 90 days') },
    { value: 365, label: t('In a year') },
  ]);
  const scopes = $derived([
    { value: 'all', label: t('All, also those added later') },
    { value: 'chosen', label: t('Only those that I choose') },
  ]);

  let name = $state('');
  let days = $state(0);
  let scope = $state('all');
  let chosen = $state<string[]>([]);
  let visitors = $state(false);
  const form = new Submission('name', 'agents');

  // An agent that is added for colleagues should not open to customers by itself.
  const limited = $derived(visitors || scope === 'chosen');

  async function save() {
    if (limited && !chosen.length) throw new FieldError('agents', t('Choose at least one agent.'));
    const expiresAt = days ? new Date(Date.now() + days * day).toISOString() : '';
    const body = { name, agents: limited ? chosen : [], expiresAt, visitors };
    oncreate(await pb.send<IssuedKey>(keysPath, { method: 'POST', body }));
  }
</script>

<EditDialog title={t('Create a key')} {form} {save} {onclose}>
  <p class="muted">
    {t(
      'A key can read and change your chats and workspaces, and read all that a member can. It cannot change your account, or act as an admin.',
    )}
  </p>
  <Field
    label={t('Name')}
    bind:value={name}
    error={form.errors.name}
    hint={t('Where you will use it.')}
    maxlength={200}
    required
  />
  <Select label={t('Expires')} options={lifetimes} bind:value={days} />
  {#if auth.isAdmin}
    <label class="row">
      <input type="checkbox" bind:checked={visitors} />
      <span>
        {t('For visitors')} <span class="muted">{t('It can sign in your product’s own customers')}</span>
      </span>
    </label>
  {/if}
  <div>
    <Select
      label={t('Agents that reply')}
      options={scopes}
      disabled={visitors}
      bind:value={() => (limited ? 'chosen' : 'all'), (value) => (scope = value)}
    />
    {#if limited}
      <div class="agents" role="group" aria-label={t('Chosen agents')}>
        {#each sync.store.agents as agent (agent.id)}
          <label class="row">
            <input type="checkbox" value={agent.id} bind:group={chosen} />{agent.name}
          </label>
        {/each}
        <Alert message={form.errors.agents ?? ''} />
      </div>
    {/if}
  </div>
</EditDialog>

<style>
  label {
    width: fit-content;
    padding-block: 0.2rem;
    font-size: var(--text-sm);
    cursor: pointer;
  }

  label .muted {
    display: block;
  }

  .agents {
    margin-top: 0.5rem;
  }
</style>
