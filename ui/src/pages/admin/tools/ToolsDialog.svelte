<!-- @component A server's tools, where an admin confirms which only read, and chooses which calls need approval. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Fieldset from '../../../components/Fieldset.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { pb, slowRequest } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import { signIn } from './signIn';
  import type { ToolDefinition, ToolServer } from './types';

  interface Props {
    servers: Records<ToolServer>;
    server: ToolServer;
    onclose: () => void;
  }

  let { servers, server, onclose }: Props = $props();

  const approvals = $derived([
    { value: 'writes', label: t('Unless the tool only reads') },
    { value: 'always', label: t('Always') },
    { value: 'never', label: t('Never') },
  ] as const);

  const edit = untrack(() => new RecordEdit(servers, server.id, { approval: server.approval }));
  const form = new Submission();
  const request = new Submission();

  const tools = $derived(server.tools ?? []);
  // A choice belongs to a definition, so a tool that changes while the dialog is open loses it.
  const choices = new SvelteMap<string, boolean>();
  const onlyReads = (tool: ToolDefinition) =>
    choices.get(tool.fingerprint) ?? !!server.readOnly?.includes(tool.name);
  const proposed = $derived(tools.filter((tool) => tool.annotations?.readOnlyHint && !onlyReads(tool)));

  function confirmations() {
    const unlisted = server.readOnly?.filter((name) => !tools.some((tool) => tool.name === name)) ?? [];
    const confirmed = tools.filter(onlyReads);
    return {
      readOnly: [...unlisted, ...confirmed.map(({ name }) => name)],
      fingerprints: Object.fromEntries(confirmed.map(({ name, fingerprint }) => [name, fingerprint])),
    };
  }

  const save = () => edit.save((changes) => ({ ...changes, ...(choices.size > 0 && confirmations()) }));

  async function check() {
    await pb.send(`/api/chat/tool-servers/${server.id}/check`, { method: 'POST', ...slowRequest() });
    await servers.reload();
  }
</script>

<EditDialog title={t('Tools of {name}', { name: server.name })} wide {form} {save} {onclose}>
  <Select label={t('Ask the user before a call')} options={approvals} bind:value={edit.fields.approval} />
  <Alert
    message={request.failure || (server.error && t('Not available: {error}', { error: server.error }))}
  />

  {#if tools.length}
    <Fieldset legend={t('Tools that only read')}>
      <div class="stack tools">
        <p class="muted">
          {t(
            'Tick those that change nothing and send nothing to others. They may also be called again after a crash. A tool loses its tick when its server changes it.',
          )}
        </p>
        {#each tools as tool (tool.name)}
          <div>
            <label class="row">
              <input
                type="checkbox"
                bind:checked={() => onlyReads(tool), (ticked) => choices.set(tool.fingerprint, ticked)}
              />
              <code>{tool.name}</code>
              {#if tool.annotations?.readOnlyHint}<span class="badge">{t('Says it only reads')}</span>{/if}
            </label>
            <details>
              <summary class="muted">{tool.description || t('No description')}</summary>
              <pre>{JSON.stringify(tool.inputSchema, null, 2)}</pre>
            </details>
          </div>
        {/each}
      </div>
    </Fieldset>
  {:else if server.auth === 'oauth'}
    <p class="muted">{t('Its tools appear once an admin has signed in to it.')}</p>
  {:else if !server.error}
    <p class="muted">{t('It has listed no tools yet.')}</p>
  {/if}

  <div class="row actions">
    {#if proposed.length}
      <Button onclick={() => proposed.forEach((tool) => choices.set(tool.fingerprint, true))}>
        {t('Tick those that say so')}
      </Button>
    {/if}
    {#if server.auth === 'oauth' && !tools.length}
      <Button busy={request.busy} onclick={() => request.run(() => signIn(server.id))}>{t('Sign in')}</Button>
    {:else}
      <Button busy={request.busy} onclick={() => request.run(check)}>{t('Check again')}</Button>
    {/if}
  </div>
</EditDialog>

<style>
  .tools {
    gap: 0.75rem;
    font-size: var(--text-md);
  }

  code,
  details {
    overflow-wrap: anywhere;
  }

  .badge {
    flex: none;
  }

  details {
    margin-inline-start: 1.5rem;
  }

  summary {
    padding-block: 0.15rem;
    cursor: pointer;
  }

  details:not([open]) summary {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  pre {
    margin: 0.25rem 0 0;
    padding: 0.5rem 0.75rem;
    border-radius: var(--radius-sm);
    background: var(--bg-sunken);
    font-size: var(--text-xs);
    white-space: pre-wrap;
  }

  .actions {
    flex-wrap: wrap;
  }
</style>
