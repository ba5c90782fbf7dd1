<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import { t } from '../../../lib/i18n';
  import Address from '../../history/tools/Address.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import Deliveries from './Deliveries.svelte';
  import { nameOf, type Webhook } from './types';
  import WebhookDialog from './WebhookDialog.svelte';

  const webhooks = new Records<Webhook>('webhooks');

  let edited = $state.raw<Partial<Webhook>>();
  let newSecret = $state('');

  function describe(webhook: Webhook): Row {
    const title = nameOf(webhook);
    const consequence = t('Its deliveries go with it, also those that have yet to be sent.');
    return {
      title,
      detail: webhook.events.join(', '),
      edit: () => (edited = webhook),
      more: [
        { label: t('Delete'), danger: true, run: () => webhooks.delete(webhook.id, title, consequence) },
      ],
    };
  }
</script>

<Section
  title={t('Webhooks')}
  lead={t('They tell your own programs what happens in chats, with ids and never text.')}
>
  {#snippet action()}
    <Button icon={Plus} onclick={() => (edited = {})}>{t('Add webhook')}</Button>
  {/snippet}
  <RecordList records={webhooks} {describe} empty={t('None yet.')} />
</Section>

{#if webhooks.items?.length}<Deliveries webhooks={webhooks.items} />{/if}

{#if edited}
  <WebhookDialog
    {webhooks}
    webhook={edited}
    onsecret={(secret) => (newSecret = secret)}
    onclose={() => (edited = undefined)}
  />
{:else if newSecret}
  <Dialog title={t('The webhook’s secret')} onclose={() => (newSecret = '')}>
    <p class="muted">{t('Copy it now: it is not shown again.')}</p>
    <Address label={t('Secret')} url={newSecret} />
    <p class="muted">
      {t('With it, any Standard Webhooks library checks that a request came from this server.')}
    </p>
  </Dialog>
{/if}
