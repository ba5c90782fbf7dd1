<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Address from '../../history/tools/Address.svelte';
  import RecordList, { type Row } from '../RecordList.svelte';
  import { Records } from '../records.svelte';
  import Section from '../Section.svelte';
  import Deliveries from './Deliveries.svelte';
  import { nameOf, type Webhook } from './types';
  import WebhookDialog from './WebhookDialog.svelte';

  const webhooks = new Records<Webhook>('webhooks');

  let edited = $state.raw<Partial<Webhook>>();
  let newSecret = $state('');

  function describe(webhook: Webhook): Row {
    const title = nameOf(webhook);
    const consequence = 'Its deliveries go with it, also those that have yet to be sent.';
    return {
      title,
      detail: webhook.events.join(', '),
      edit: () => (edited = webhook),
      more: [{ label: 'Delete', danger: true, run: () => webhooks.delete(webhook.id, title, consequence) }],
    };
  }
</script>

<Section title="Webhooks" lead="They tell your own programs what happens in chats, with ids and never text.">
  {#snippet action()}
    <Button icon={Plus} onclick={() => (edited = {})}>Add webhook</Button>
  {/snippet}
  <RecordList records={webhooks} {describe} empty="None yet." />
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
  <Dialog title="The webhook’s secret" onclose={() => (newSecret = '')}>
    <p class="muted">Copy it now: it is not shown again.</p>
    <Address label="Secret" url={newSecret} />
    <p class="muted">With it, any Standard Webhooks library checks that a request came from this server.</p>
  </Dialog>
{/if}
