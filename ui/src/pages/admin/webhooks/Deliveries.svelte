<!-- @component The deliveries of the last week, newest first and a page at a time. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { pb, type Page } from '../../../lib/api';
  import { plural, t } from '../../../lib/i18n';
  import { formatDate, now, timeLeft } from '../../../lib/time';
  import { useQuery } from '../../../sync/query.svelte';
  import Section from '../../settings/Section.svelte';
  import { nameOf, type Delivery, type Webhook } from './types';

  let { webhooks }: { webhooks: Webhook[] } = $props();

  const perPage = 20;
  const pollInterval = 2000;
  const statusLabels = $derived({ pending: t('Pending'), delivered: t('Delivered'), failed: t('Failed') });
  const statuses = $derived([
    { value: '', label: t('All') },
    ...Object.entries(statusLabels).map(([value, label]) => ({ value, label })),
  ]);

  let status = $state('');
  let page = $state(1);

  const query = $derived(`page=${page}&perPage=${perPage}&skipTotal=1&sort=-@rowid`);
  const filter = $derived(status && `&filter=status='${status}'`);
  const deliveries = useQuery<Pick<Page<Delivery>, 'items'>>(
    () => `/api/collections/webhook_deliveries/records?${query}${filter}`,
    () => pollInterval,
  );
  const items = $derived(deliveries.data?.items);
  const resending = new Submission();

  const resend = ({ id }: Delivery) =>
    resending.run(() =>
      pb
        .send(`/api/chat/webhook-deliveries/${id}/resend`, { method: 'POST' })
        .then(deliveries.reload, toastError),
    );

  function summary({ webhook, created, attempts, status, nextAttemptAt }: Delivery): string {
    const receiver = webhooks.find(({ id }) => id === webhook);
    return [
      formatDate(created),
      receiver && nameOf(receiver),
      attempts > 0 && plural(attempts, '{count} attempt', '{count} attempts'),
      status === 'pending' && t('next attempt {when}', { when: timeLeft(nextAttemptAt, now()) }),
    ]
      .filter(Boolean)
      .join(' · ');
  }
</script>

<Section
  title={t('Deliveries')}
  lead={t('One that fails is tried again for almost three days. They are kept for a week.')}
>
  {#snippet action()}
    <Select
      label={t('Status')}
      hideLabel
      options={statuses}
      bind:value={() => status, (chosen) => ([status, page] = [chosen, 1])}
    />
  {/snippet}
  <Alert message={deliveries.error} />
  {#if items}
    <ul class="card">
      {#each items as delivery (delivery.id)}
        <li>
          <div class="row">
            <strong>{delivery.event}</strong>
            <span class="badge">{statusLabels[delivery.status]}</span>
            <Button small onclick={() => resend(delivery)}>
              {delivery.status === 'pending' ? t('Send now') : t('Send again')}
            </Button>
          </div>
          <p class="muted">{summary(delivery)}</p>
          {#if delivery.error}<p class="muted fault">{delivery.error}</p>{/if}
          <details>
            <summary class="muted">{t('Request {id}', { id: delivery.id })}</summary>
            <pre>{JSON.stringify(delivery.payload, null, 2)}</pre>
          </details>
        </li>
      {:else}
        <li class="muted">{page > 1 ? t('No older ones.') : t('None.')}</li>
      {/each}
    </ul>
    {#if page > 1 || items.length === perPage}
      <div class="row">
        <Button small disabled={page === 1} onclick={() => page--}>{t('Newer')}</Button>
        <Button small disabled={items.length < perPage} onclick={() => page++}>{t('Older')}</Button>
      </div>
    {/if}
  {/if}
</Section>

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
    overflow-wrap: anywhere;
  }

  li {
    padding: 0.75rem 1rem;
  }

  li + li {
    border-top: 1px solid var(--border);
  }

  strong {
    font-size: 0.9375rem;
    font-weight: 500;
  }

  .badge {
    margin-inline-end: auto;
  }

  .fault {
    color: var(--danger);
  }

  summary {
    width: fit-content;
    padding-block: 0.2rem;
    cursor: pointer;
  }

  pre {
    margin: 0.25rem 0 0;
    font-size: 0.8125rem;
    white-space: pre-wrap;
  }
</style>
