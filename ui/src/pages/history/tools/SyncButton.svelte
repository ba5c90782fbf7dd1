<!-- @component Fetches the user's chats with outside agents now. Absent when the server has no transcripts. -->
<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import Button from '../../../components/Button.svelte';
  import { toast, toastError } from '../../../components/toast.svelte';
  import { plural, t } from '../../../lib/i18n';
  import { useQuery } from '../../../sync/query.svelte';
  import { syncNow, syncPath, type SyncResult, type SyncStatus } from '../../admin/outside/sync';

  const status = useQuery<SyncStatus>(() => syncPath);

  let busy = $state(false);

  function report({ messages, failures: [failure] }: SyncResult) {
    if (messages) toast(plural(messages, 'Synced {count} new message', 'Synced {count} new messages'));
    if (failure) toast([failure.file, failure.error].filter(Boolean).join(': '), { error: true });
    else if (!messages) toast(t('Nothing new'));
  }

  async function run() {
    busy = true;
    await syncNow().then(report, toastError);
    busy = false;
  }
</script>

{#if status.data?.enabled}<Button small icon={RefreshCw} {busy} onclick={run}>{t('Sync')}</Button>{/if}
