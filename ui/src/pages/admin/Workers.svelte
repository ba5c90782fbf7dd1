<!-- @component The pools, each with its queue and its workers. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import { plural, t } from '../../lib/i18n';
  import { useQuery } from '../../sync/query.svelte';
  import RecordList, { type Row } from '../settings/RecordList.svelte';
  import Section from '../settings/Section.svelte';

  interface Worker {
    id: string;
    name: string;
    version: string;
    protocol: number;
    running: number;
    concurrency: number;
    leaving: boolean;
  }

  interface Pools {
    configured: boolean;
    error: string;
    protocol: number;
    pools: { name: string; waiting: number; workers: Worker[] }[];
  }

  const status = useQuery<Pools>(
    () => '/api/chat/pools',
    () => 1500,
  );

  function describe({ name, version, protocol, running, concurrency, leaving }: Worker): Row {
    const faulty = protocol !== status.data?.protocol;
    const state = faulty
      ? t('It takes no calls. Run the server’s version on it.')
      : t('Replies: {running} of {concurrency}', { running, concurrency });
    return {
      title: name,
      detail: `${state} · ${version}`,
      faulty,
      badge: leaving ? t('Finishing') : undefined,
    };
  }
</script>

<Section
  title={t('Workers')}
  lead={t('Workers on other machines make the calls of a provider that names their pool.')}
>
  <Alert message={status.error} />
  {#if status.data?.error}
    <Alert message={t('NATS cannot be used: {error}', { error: status.data.error })} />
  {:else if status.data && !status.data.configured}
    <p class="card">{t('To use workers, set CHATKEEP_NATS_URL and restart the server.')}</p>
  {:else if status.data?.pools.length === 0}
    <p class="card">{t('No worker is connected.')}</p>
  {/if}
</Section>

{#each status.data?.pools ?? [] as { name, waiting, workers } (name)}
  <Section title={name} lead={plural(waiting, '{count} call is waiting.', '{count} calls are waiting.')}>
    <RecordList
      records={{ items: workers, failure: '', reload: status.reload }}
      {describe}
      empty={t('No worker is connected.')}
    />
  </Section>
{/each}
