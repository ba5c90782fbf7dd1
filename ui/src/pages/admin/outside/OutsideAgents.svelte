<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { plural, t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import { useQuery, type Query } from '../../../sync/query.svelte';
  import { duration } from '../../history/tools/words';
  import Section from '../../settings/Section.svelte';
  import AgentKeys from './AgentKeys.svelte';
  import LastSync from './LastSync.svelte';
  import { syncNow, syncPath, type SyncStatus } from './sync';

  // A run can also be started by the timer, or by someone else.
  const status: Query<SyncStatus> = useQuery(
    () => syncPath,
    () => (busy ? 700 : 3000),
  );
  const request = new Submission();
  const busy: boolean = $derived(request.busy || !!status.data?.running);
</script>

<Section
  title={t('Transcripts')}
  lead={t('Chatkeep copies the chats of agents that run elsewhere from their files.')}
>
  {#snippet action()}
    {#if status.data?.enabled}
      <Button icon={RefreshCw} {busy} onclick={() => request.run(syncNow).then(status.reload)}>
        {t('Sync')}
      </Button>
    {/if}
  {/snippet}
  <Alert message={request.failure || status.error} />

  {#if status.data?.enabled}
    {const { source, intervalSeconds, running, last } = $derived(status.data)}
    <dl class="card">
      <dt>{t('Source')}</dt>
      <dd><code>{source}</code></dd>
      <dt>{t('Schedule')}</dt>
      <dd>
        {intervalSeconds
          ? t('At start-up, then {duration} after each run', { duration: duration(intervalSeconds) })
          : t('On request')}
      </dd>
      {#if running}
        {const done = $derived(running.read + running.unchanged + running.failed)}
        <dt>{t('Now')}</dt>
        <dd>
          <progress
            aria-label={t('Progress')}
            {...running.files > 1 ? { max: running.files, value: done } : {}}
          ></progress>
          {#if running.files}
            {plural(
              running.files,
              '{done} of {count} transcript, {messages}',
              '{done} of {count} transcripts, {messages}',
              { done, messages: plural(running.messages, '{count} new message', '{count} new messages') },
            )}
          {:else}
            {t('Looking for transcripts')}
          {/if}
        </dd>
      {/if}
      <dt>{t('Last sync')}</dt>
      <dd aria-live="polite">
        {#if last}<LastSync result={last} />{:else}{t('None since the server started')}{/if}
      </dd>
    </dl>
  {:else if status.data}
    <p class="card muted">
      <Sentence
        text={t(
          'No source is set. Start Chatkeep with <code>CHATKEEP_TRANSCRIPTS</code> naming the folder that holds <code>agents/</code>, on this server or as <code>s3://bucket/prefix</code>.',
        )}
      />
    </p>
  {/if}
</Section>

<AgentKeys />

<style>
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 0.7rem 1.5rem;
    margin: 0;
    font-size: var(--text-sm);
  }

  dt {
    color: var(--text-muted);
  }

  dd {
    margin: 0;
    overflow-wrap: anywhere;
  }

  /* Paths and causes need the whole width of a phone. */
  @media (max-width: 30rem) {
    dl {
      grid-template-columns: minmax(0, 1fr);
      gap: 0.1rem;
    }

    dd + dt {
      margin-top: 0.6rem;
    }
  }

  progress {
    display: block;
    width: 100%;
    margin-bottom: 0.2rem;
    accent-color: var(--accent);
  }
</style>
