<!-- @component Says what goes with a user, offers their export, and then deletes them. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toast } from '../../../components/toast.svelte';
  import { pb, slowRequest, type User } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { store } from '../../../sync';
  import { useQuery } from '../../../sync/query.svelte';
  import { ignoreMissing } from '../../../sync/requests';
  import { exportPerson } from '../../history/tools/download';
  import type { Records } from '../../settings/records.svelte';
  import { describeBelongings, type Belongings } from './belongings';

  interface Props {
    users: Records<User>;
    user: User;
    onclose: () => void;
  }

  let { users, user, onclose }: Props = $props();

  const name = $derived(user.name || user.email);
  const belongings = useQuery<Belongings>(() => `/api/chat/users/${user.id}/belongings`);
  const deleting = new Submission();
  const exporting = new Submission();
  let exported = $state(false);

  async function startExport() {
    await exportPerson(user.id);
    exported = true;
  }

  async function remove() {
    const done = t('{name} has been deleted', { name });
    await pb.collection('users').delete(user.id, slowRequest()).catch(ignoreMissing);
    await users.reload();
    toast(done);
    onclose();
  }
</script>

<Dialog title={t('Delete {name}?', { name })} {onclose}>
  {#if belongings.data}
    <p>{t('Their account is erased for good, and with it:')}</p>
    <ul>
      {#each describeBelongings(belongings.data) as line (line)}<li>{line}</li>{/each}
    </ul>
    <p class="muted">
      {t(
        'Their usage stays, without a name. The audit log keeps their name and email. Earlier backups stay as they are.',
      )}
      {#if !user.suspended}{t('To keep everything and only lock them out, suspend them instead.')}{/if}
    </p>
    {#if belongings.data.chats && store.adminsReadChats}
      <div>
        <Button icon={Download} busy={exporting.busy} onclick={() => exporting.run(startExport)}>
          {t('Export their chats first')}
        </Button>
      </div>
      {#if exported}<p role="status">{t('Let the download finish before you delete.')}</p>{/if}
    {:else if belongings.data.chats}
      <p class="muted">
        {t('Admins cannot read chats here, so only they can export theirs, under Settings.')}
      </p>
    {/if}
  {:else if belongings.error}
    <Alert message={belongings.error} />
    <div><Button onclick={belongings.reload}>{t('Try again')}</Button></div>
  {:else}
    <p class="muted" role="status">{t('Counting what they have…')}</p>
  {/if}
  <Alert message={deleting.failure || exporting.failure} />
  {#snippet actions()}
    <Button onclick={onclose}>{t('Cancel')}</Button>
    <Button
      variant="danger"
      disabled={!belongings.data}
      busy={deleting.busy}
      onclick={() => deleting.run(remove)}
    >
      {t('Delete')}
    </Button>
  {/snippet}
</Dialog>

<style>
  ul {
    margin: 0;
    padding-inline-start: 1.25rem;
    columns: 11rem;
  }

  li {
    break-inside: avoid;
  }
</style>
