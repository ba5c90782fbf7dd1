<!-- @component Tells an admin, on every page, that the last scheduled backup, or the last restore, failed. -->
<script lang="ts">
  import type { DateString } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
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
      <summary>{t('The scheduled backup failed on {date}.', { date: formatDate(failure.at) })}</summary>
      <p>{t('Cause: {reason}', { reason: failure.reason })}</p>
      <p>
        {#if lastSuccess}{t('The last good backup was made on {date}.', {
            date: formatDate(lastSuccess),
          })}{/if}
        {t('This warning goes once a backup succeeds.')}
        <a href={withBase('/_/#/settings/backups')} target="_blank" rel="noreferrer">
          {t('Open the backup settings')}
        </a>
      </p>
    </details>
  </div>
{/if}

{#if status.data?.restoreFailure}
  {const refused = $derived(status.data.restoreFailure)}
  <div role="alert">
    <details>
      <summary>
        {t('The restore on {date} failed, and nothing was changed.', { date: formatDate(refused.at) })}
      </summary>
      <p>{t('Cause: {reason}', { reason: refused.reason })}</p>
      <p>{t('This warning goes after a day, or at the next restore.')}</p>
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
