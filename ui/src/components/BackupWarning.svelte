<!-- @component Tells an admin, on every page, that the last scheduled backup, or the last restore, failed. -->
<script lang="ts">
  import type { DateString } from '../lib/api';
  import { withBase } from '../lib/base';
  import { formatDate } from '../lib/time';
  import { useQuery } from '../sync/query.svelte';

  interface Failure {
    at: DateString;
    reason: string;
  }

  interface BackupStatus {
    failure: Failure | null;
    restoreFailure: Failure | null;
    lastSuccess: DateString;
  }

  const pollInterval = 60_000;
  const status = useQuery<BackupStatus>(
    () => '/api/chat/backups/status',
    () => pollInterval,
  );
</script>

<!-- The admin mends it in another tab, and expects the warning to be gone on coming back. -->
<svelte:document onvisibilitychange={() => document.hidden || status.reload()} />

{#if status.data?.failure}
  {const failure = $derived(status.data.failure)}
  {const lastSuccess = $derived(status.data.lastSuccess)}
  <div role="alert">
    <details>
      <summary>The scheduled backup failed on {formatDate(failure.at)}.</summary>
      <p>Cause: {failure.reason}</p>
      <p>
        {#if lastSuccess}The last good backup was made on {formatDate(lastSuccess)}.{/if}
        This warning goes once a backup succeeds.
        <a href={withBase('/_/#/settings/backups')} target="_blank" rel="noreferrer">
          Open the backup settings
        </a>
      </p>
    </details>
  </div>
{/if}

{#if status.data?.restoreFailure}
  {const refused = $derived(status.data.restoreFailure)}
  <div role="alert">
    <details>
      <summary>The restore on {formatDate(refused.at)} failed, and nothing was changed.</summary>
      <p>Cause: {refused.reason}</p>
      <p>This warning goes after a day, or at the next restore.</p>
    </details>
  </div>
{/if}

<style>
  div {
    padding: 0.3rem 1rem;
    background: var(--danger-soft);
    color: var(--danger);
    font-size: 0.8125rem;
    text-align: center;
    overflow-wrap: anywhere;
  }

  summary {
    padding: 0.15rem 0;
    cursor: pointer;
  }

  p {
    max-width: 48rem;
    margin: 0.3rem auto;
  }

  a {
    color: inherit;
    text-decoration: underline;
  }
</style>
