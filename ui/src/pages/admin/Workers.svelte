<!-- @component The pools, each with its queue and its workers. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import { fromServer, plural, t } from '../../lib/i18n';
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
    error: string;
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

  function faultOf({ protocol, error }: Worker) {
    if (protocol !== status.data?.protocol) return t('It takes no calls. Run the server’s version on it.');
    return error && t('Its last call failed. {error}', { error: fromServer(error) });
  }

  const describe = ({ name, version, running, concurrency, leaving }: Worker): Row => ({
    title: name,
    detail: `${t('Replies: {running} of {concurrency}', { running, concurrency })} · ${version}`,
    whole: true,
    badge: leaving ? t('Finishing') : undefined,
  });

  const describeQueue = (waiting: number) =>
    waiting
      ? plural(waiting, '{count} call is waiting.', '{count} calls are waiting.')
      : t('No call is waiting.');

  const howToStart = (pool: string) =>
    t('No worker is connected. Start one with: {command}', { command: `chatkeep worker --pool ${pool}` });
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
    <p class="card">{howToStart('gpu')}</p>
  {/if}
</Section>

{#each status.data?.pools ?? [] as { name, waiting, workers } (name)}
  <Section title={t('Pool: {name}', { name })} lead={describeQueue(waiting)}>
    <RecordList
      records={{ items: workers, failure: '', reload: status.reload }}
      {describe}
      empty={howToStart(name)}
    >
      {#snippet below(worker)}
        {#if faultOf(worker)}<p class="muted fault">{faultOf(worker)}</p>{/if}
      {/snippet}
    </RecordList>
  </Section>
{/each}

<style>
  .fault {
    color: var(--danger);
    overflow-wrap: anywhere;
  }
</style>
