<!-- @component Says where a webhook goes, and for which events. It makes the secret, unless one is typed. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Alert from '../../../components/Alert.svelte';
  import Field from '../../../components/Field.svelte';
  import Fieldset from '../../../components/Fieldset.svelte';
  import { FieldError, Submission } from '../../../components/submission.svelte';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import { eventLabels, type EventType, type Webhook } from './types';

  interface Props {
    webhooks: Records<Webhook>;
    webhook: Partial<Webhook>;
    /** Gets a secret that was made here, once it is saved. */
    onsecret: (secret: string) => void;
    onclose: () => void;
  }

  let { webhooks, webhook, onsecret, onclose }: Props = $props();

  const { id, url = '', events = ['reply.finished'] } = untrack(() => webhook);
  const edit = new RecordEdit(
    untrack(() => webhooks),
    id,
    { url, secret: '' },
  );
  const form = new Submission('url', 'events', 'secret');
  const madeSecret = `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

  let chosen = $state<EventType[]>([...events]);
  let makeSecret = $state(!id);

  async function save() {
    if (!chosen.length) throw new FieldError('events', t('Choose at least one event.'));
    const sendEvents = !id || `${chosen.toSorted()}` !== `${events.toSorted()}`;
    await edit.save((changes) => ({
      ...changes,
      ...(sendEvents && { events: chosen }),
      ...(makeSecret && { secret: madeSecret }),
    }));
    if (makeSecret) onsecret(madeSecret);
  }
</script>

<EditDialog title={id ? t('Edit webhook') : t('Add webhook')} wide {form} {save} {onclose}>
  <Field
    label={t('URL')}
    type="url"
    bind:value={edit.fields.url}
    error={form.errors.url}
    hint={t('A private address must be in CHATKEEP_OUTBOUND_ALLOW.')}
    placeholder="https://example.com/chatkeep"
    required
  />
  <Fieldset legend={t('Events')}>
    {#each Object.entries(eventLabels) as [value, label] (value)}
      <label class="row">
        <input type="checkbox" {value} bind:group={chosen} />
        <span>{label()} <code class="muted">{value}</code></span>
      </label>
    {/each}
    <Alert message={form.errors.events ?? ''} />
  </Fieldset>
  <Fieldset legend={t('Signature')}>
    <label class="row"><input type="checkbox" bind:checked={makeSecret} /> {t('Make a new secret')}</label>
  </Fieldset>
  {#if !makeSecret}
    <Field
      label={t('Secret')}
      type="password"
      autocomplete="new-password"
      bind:value={edit.fields.secret}
      error={form.errors.secret}
      hint={id ? t('Leave this empty to keep it.') : t('It is not shown again.')}
      placeholder="whsec_…"
      required={!id}
    />
  {/if}
</EditDialog>

<style>
  label {
    width: fit-content;
    padding-block: 0.2rem;
    cursor: pointer;
  }

  code {
    white-space: nowrap;
  }
</style>
