<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { auth, type Session } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { download } from './download';
  import Entry from './Entry.svelte';

  interface Props {
    session: Session;
    /** The end of the branch in view. Without it, the chat's current branch. */
    head?: string;
    /** Whether an admin's export includes tool events, at first. */
    tools?: boolean;
    onclose: () => void;
  }

  let { session, head = '', tools = false, onclose }: Props = $props();

  const formats = $derived([
    { format: 'markdown', label: 'Markdown', detail: t('For notes and documents') },
    { format: 'html', label: t('Web page'), detail: t('One file with its pictures, to read or print') },
    { format: 'csv', label: 'CSV', detail: t('A message a row, for spreadsheets') },
    { format: 'json', label: 'JSON', detail: t('Every branch, rating and insight') },
  ]);
  const request = new Submission();

  const save = (format: string) =>
    request.run(() =>
      download(`/api/chat/sessions/${session.id}/export`, { format, head, tools }).then(onclose),
    );
</script>

<Dialog title={t('Export chat')} {onclose}>
  <div>
    {#each formats as { format, label, detail } (format)}
      <Entry title={label} {detail}>
        <Button small aria-label={t('Download {name}', { name: label })} onclick={() => save(format)}>
          {t('Download')}
        </Button>
      </Entry>
    {/each}
  </div>
  {#if auth.isAdmin}
    <label class="row muted">
      <input type="checkbox" bind:checked={tools} />{t('Include tool events (JSON always has them)')}
    </label>
  {/if}
  <Alert message={request.failure} />
</Dialog>
