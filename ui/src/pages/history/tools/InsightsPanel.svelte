<!-- @component For admins: the insight batch's backlog and controls. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Select from '../../../components/Select.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { pb } from '../../../lib/api';
  import { withBase } from '../../../lib/base';
  import { formatNumber, fromServer, t } from '../../../lib/i18n';
  import { formatDate } from '../../../lib/time';
  import { store } from '../../../sync';
  import { useQuery, type Query } from '../../../sync/query.svelte';
  import { describeRun, explain, type InsightStatus } from './insightStatus';

  const id = $props.id();
  const standings = $derived([
    ['due', t('Waiting')],
    ['active', t('Still active')],
    ['short', t('Too short')],
    ['failing', t('Failed')],
    ['done', t('Done')],
  ] as const);

  const batch: Query<InsightStatus> = useQuery(
    () => '/api/chat/insights',
    () => (batch.data?.running ? 1000 : 15_000),
  );
  const status = $derived(batch.data);

  const writers = $derived(store.sharedModels);
  const agents = $derived([
    ...(status?.agent && !status.writer ? [{ value: status.agent, label: t('Choose an agent') }] : []),
    { value: '', label: t('The default agent') },
    ...writers.map((agent) => ({ value: agent.id, label: agent.name })),
  ]);

  async function act(method: string, path = '', body?: object) {
    await pb.send(`/api/chat/insights${path}`, { method, body }).catch(toastError);
    await batch.reload();
  }
</script>

<section class="card stack" aria-labelledby={id}>
  <header>
    <h2 {id} class="row">
      {t('Insights')}
      {#if status?.writer}<span class={['badge', { off: !status.enabled }]}>
          {status.enabled ? t('On') : t('Off')}
        </span>{/if}
    </h2>
    <p class="muted" role="status">{status && explain(status, writers.length > 0)}</p>
  </header>
  <Alert message={batch.error} />
  {#if status && !status.writer && !writers.length}
    <div><Button href="/admin/models">{t('Connect a model')}</Button></div>
  {:else if status}
    {const { backlog, enabled, running, run, failures } = $derived(status)}
    <dl>
      {#each standings as [standing, label] (standing)}
        <div>
          <dt class="muted">{label}</dt>
          <dd>{formatNumber(backlog[standing])}</dd>
        </div>
      {/each}
    </dl>
    <div class="row controls">
      <Select
        label={t('Written by')}
        options={agents}
        bind:value={() => status?.agent ?? '', (agent) => act('PATCH', '', { agent })}
      />
      <Button
        variant={enabled ? 'secondary' : 'primary'}
        disabled={!enabled && !status.writer}
        onclick={() => act('PATCH', '', { enabled: !enabled })}
      >
        {enabled ? t('Turn off') : t('Turn on')}
      </Button>
      <Button
        disabled={!running && !(backlog.due && status.writer)}
        onclick={() => act('POST', running ? '/stop' : '/run')}
      >
        {running ? t('Stop') : t('Run now')}
      </Button>
      {#if backlog.failing && !running && status.writer}
        <Button onclick={() => act('POST', '/run?retry=true')}>{t('Retry failed')}</Button>
      {/if}
    </div>
    {#if run && !running}
      <p class="muted">{describeRun(run)}</p>
      <Alert message={run.error} />
    {/if}
    {#each failures as { session, title, error, retryAt } (session)}
      <p class="muted failure">
        <a href={withBase(`/chats/${session}`)}>{title || t('Untitled chat')}</a>: {t(
          '{error} (next try after {date})',
          { error: fromServer(error), date: formatDate(retryAt) },
        )}
      </p>
    {/each}
  {/if}
</section>

<style>
  h2 {
    margin-bottom: 0.15rem;
    font-size: var(--text-md);
  }

  .off {
    background: var(--bg-hover);
    color: var(--text-muted);
  }

  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 0.75rem 2rem;
    margin: 0;
  }

  dd {
    margin: 0;
    font-size: var(--text-lg);
    font-weight: 600;
    font-variant-numeric: tabular-nums;
  }

  .controls {
    flex-wrap: wrap;
    align-items: end;
  }

  .failure {
    overflow-wrap: anywhere;
  }
</style>
