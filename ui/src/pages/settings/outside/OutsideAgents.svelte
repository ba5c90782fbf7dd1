<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { useQuery, type Query } from '../../../sync/query.svelte';
  import { counted, duration } from '../../history/tools/words';
  import Section from '../Section.svelte';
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

<Section title="Transcripts" lead="Chatkeep copies the chats of agents that run elsewhere from their files.">
  {#snippet action()}
    {#if status.data?.enabled}
      <Button icon={RefreshCw} {busy} onclick={() => request.run(syncNow).then(status.reload)}>Sync</Button>
    {/if}
  {/snippet}
  <Alert message={request.failure || status.error} />

  {#if status.data?.enabled}
    {const { source, intervalSeconds, running, last } = $derived(status.data)}
    <dl class="card">
      <dt>Source</dt>
      <dd><code>{source}</code></dd>
      <dt>Schedule</dt>
      <dd>
        {intervalSeconds ? `At start-up, then ${duration(intervalSeconds)} after each run` : 'On request'}
      </dd>
      {#if running}
        {const done = $derived(running.read + running.unchanged + running.failed)}
        <dt>Now</dt>
        <dd>
          <progress aria-label="Progress" {...running.files > 1 ? { max: running.files, value: done } : {}}
          ></progress>
          {#if running.files}
            {done.toLocaleString('en')} of {counted(running.files, 'transcript')},
            {counted(running.messages, 'new message')}
          {:else}
            Looking for transcripts
          {/if}
        </dd>
      {/if}
      <dt>Last sync</dt>
      <dd aria-live="polite">
        {#if last}<LastSync result={last} />{:else}None since the server started{/if}
      </dd>
    </dl>
  {:else if status.data}
    <p class="card muted">
      No source is set. Start Chatkeep with <code>CHATKEEP_TRANSCRIPTS</code> naming the folder that holds
      <code>agents/</code>, on this server or as <code>s3://bucket/prefix</code>.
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
