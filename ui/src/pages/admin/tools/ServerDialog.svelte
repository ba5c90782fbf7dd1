<!-- @component Says where a tool server is, and how Chatkeep signs in to it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../../settings/EditDialog.svelte';
  import Advanced from '../models/Advanced.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import { parseHeaders } from './headers';
  import type { ToolServer } from './types';

  interface Props {
    servers: Records<ToolServer>;
    server: Partial<ToolServer>;
    onadded: (id: string) => void;
    onclose: () => void;
  }

  let { servers, server, onadded, onclose }: Props = $props();

  const signIns = $derived([
    { value: 'none', label: t('None, or a key in a header') },
    { value: 'oauth', label: t('Each user signs in (OAuth)') },
  ] as const);

  const initial = untrack(() => server);
  const { id, name = '', slug = '', url = '', auth = 'none', clientId = '', fromFile } = initial;
  const edit = new RecordEdit(
    untrack(() => servers),
    id,
    { name, slug, url, auth, clientId, clientSecret: '', headers: '', clearHeaders: false },
  );
  const fields = $derived(edit.fields);
  const form = new Submission('name', 'slug', 'url', 'auth', 'headers', 'clientId', 'clientSecret');

  const savedHeaders = initial.headerNames?.join(', ');
  const headersHint = $derived(
    savedHeaders
      ? t('Saved: {names}. Leave this empty to keep them. A new URL needs them again.', {
          names: savedHeaders,
        })
      : t('One on each line. They are not shown again.'),
  );

  /** Secrets go with the URL on screen, or another admin's change of URL would get them. */
  function secrets() {
    const { url, headers, clearHeaders, clientSecret } = fields;
    if (clearHeaders) return { url, headers: {} };
    if (headers.trim()) return { url, headers: parseHeaders(headers) };
    return { headers: undefined, ...(clientSecret && { url }) };
  }

  async function save() {
    await edit.save((changes) => ({ ...changes, ...secrets() }));
    if (!id) onadded(edit.id);
  }
</script>

<EditDialog title={id ? t('Edit tool server') : t('Add tool server')} wide {form} {save} {onclose}>
  <Field label={t('Name')} bind:value={fields.name} error={form.errors.name} required />
  {#if fromFile}
    <p class="muted">{t('How it is reached is set in the file CHATKEEP_MCP_CONFIG.')}</p>
  {:else}
    <Field
      label={t('URL')}
      type="url"
      bind:value={fields.url}
      error={form.errors.url}
      hint={t('Its address for Streamable HTTP, as the Chatkeep server reaches it.')}
      placeholder="https://example.com/mcp"
      required
    />
    <Field
      label={t('Headers')}
      rows={2}
      bind:value={fields.headers}
      disabled={fields.clearHeaders}
      error={form.errors.headers}
      hint={headersHint}
      placeholder="Authorization: Bearer …"
      spellcheck="false"
    />
    {#if savedHeaders}
      <label class="row muted">
        <input type="checkbox" bind:checked={fields.clearHeaders} />
        {t('Remove the saved headers')}
      </label>
    {/if}
  {/if}
  {#if !fromFile || url}
    <Select label={t('Sign-in')} options={signIns} bind:value={fields.auth} error={form.errors.auth} />
  {/if}
  <Advanced invalid={!!(form.errors.slug ?? form.errors.clientId ?? form.errors.clientSecret)}>
    <Field
      label={t('Slug')}
      bind:value={fields.slug}
      disabled={!!id}
      error={form.errors.slug}
      hint={t(
        'Starts the names of its tools for the model, and cannot change. Left empty, it comes from the name.',
      )}
    />
    {#if fields.auth === 'oauth'}
      <div class="pair">
        <Field
          label={t('Client ID')}
          bind:value={fields.clientId}
          error={form.errors.clientId}
          hint={t('Only for a service at which you must register Chatkeep yourself.')}
        />
        <Field
          label={t('Client secret')}
          type="password"
          autocomplete="new-password"
          bind:value={fields.clientSecret}
          error={form.errors.clientSecret}
          hint={clientId ? t('Leave this empty to keep it.') : t('It is not shown again.')}
        />
      </div>
    {/if}
  </Advanced>
</EditDialog>
