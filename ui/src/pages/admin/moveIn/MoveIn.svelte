<!-- @component The owner's page that takes a whole Open WebUI through a dry run and its move. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Field from '../../../components/Field.svelte';
  import { auth } from '../../../lib/api';
  import { fromServer, t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import Section from '../../settings/Section.svelte';
  import DropZone from '../../settings/import/DropZone.svelte';
  import { isBusy, Move } from './move.svelte';
  import MoveReport from './MoveReport.svelte';
  import ProgressBar from '../../../components/ProgressBar.svelte';

  const command = 'chatkeep import webui.db --everyone';
  const accountExample = 'admin@localhost=ann@example.com';

  const move = new Move();
  const status = $derived(move.status);
  const isOwner = $derived(auth.user?.role === 'owner');
  let accounts = $state('');

  const sentences = $derived({
    idle: '',
    uploading: t('Uploading. Keep this tab open.'),
    checking: t('Reading the data. Nothing is changed yet.'),
    checked: t('This was a dry run. Nothing has been changed yet.'),
    moving: t('Moving in. It goes on if you leave this page.'),
    done: t('The move is done. People sign in with their old passwords.'),
    failed: '',
  });

  $effect(() => (isOwner ? move.follow() : undefined));
</script>

<svelte:window onbeforeunload={(event) => move.sending && event.preventDefault()} />

<Section
  title={t('Move in from Open WebUI')}
  lead={t(
    'People keep their passwords, groups, chats, prompts and models. A second move adds only what is new.',
  )}
>
  {#if !isOwner}
    <p class="card muted">{t('Only an owner can do this.')}</p>
  {:else}
    <Alert message={fromServer(move.failure)} />

    {#if status.state !== 'idle'}
      <article class="card stack" aria-label={status.file}>
        <h3 class="truncate">{status.file}</h3>
        {#if isBusy(status)}<ProgressBar done={status.done} total={status.total} />{/if}
        {#if status.state !== 'failed'}<p role="status">{sentences[status.state]}</p>{/if}
        <Alert message={fromServer(status.error ?? '')} />
        {#if status.report}<MoveReport report={status.report} />{/if}
        <div class="row">
          {#if status.state === 'checked'}
            <Button variant="primary" onclick={() => move.start()}>{t('Move in')}</Button>
            <Button onclick={() => move.cancel()}>{t('Cancel')}</Button>
          {:else}
            <Button onclick={() => move.stop()}>{isBusy(status) ? t('Stop') : t('Close')}</Button>
          {/if}
        </div>
      </article>
    {/if}

    {#if !isBusy(status) && status.state !== 'checked'}
      <DropZone
        choose={t('Choose a file')}
        accept=".zip,.db"
        onfile={(file) => move.send(file, accounts)}
        onfolder={() => (move.failure = t('This is a folder. Compress it into a zip, and import that.'))}
      >
        <p>{t('Drop a zip of Open WebUI’s data folder here')}</p>
        <p class="muted">{t('A dry run comes first.')}</p>
      </DropZone>
      <details>
        <summary>{t('People who have an account here already')}</summary>
        <Field
          bind:value={accounts}
          label={t('Addresses there and here')}
          hint={t(
            'One pair a line. Accounts with the same address are found without this, unless the dry run asks.',
          )}
          placeholder={accountExample}
          rows={3}
          dir="ltr"
        />
      </details>
    {/if}
  {/if}
</Section>

<Section title={t('Where to get the data')}>
  <p class="muted">
    <Sentence
      text={t(
        'Stop Open WebUI, and zip <code>webui.db</code>, any <code>webui.db-wal</code> and <code>uploads</code>. In its container they are in <code>/app/backend/data</code>.',
      )}
    />
  </p>
  <p class="muted">{t('On the server, this command does the same without an upload:')}</p>
  <p><code dir="ltr">{command}</code></p>
</Section>

<style>
  .card {
    gap: 0.75rem;
  }

  h3 {
    font-size: var(--text-sm);
    font-weight: 600;
  }

  summary {
    padding-block: 0.35rem;
    color: var(--text-muted);
    font-size: var(--text-sm);
    cursor: pointer;
  }
</style>
