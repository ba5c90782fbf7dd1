<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import { fromServer, plural, t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import { store } from '../../../sync';
  import Section from '../Section.svelte';
  import DropZone from './DropZone.svelte';
  import ImportReport from './ImportReport.svelte';
  import { Imports } from './imports.svelte';
  import ProgressBar from '../../../components/ProgressBar.svelte';

  const sources = $derived([
    ['ChatGPT', t('Settings › Data controls › Export data. Import the zip from the email.')],
    ['Claude', t('Settings › Privacy › Export data. Import the zip that holds the conversations.')],
    ['Open WebUI', t('Settings › Data Controls › Export Chats. Import the JSON file.')],
    ['LibreChat', t('Export each chat as JSON, with all its branches. Import the files together.')],
    ['Chatkeep', t('Settings › Account › Export all chats. Import the zip.')],
  ]);

  const imports = new Imports();
</script>

<svelte:window onbeforeunload={(event) => imports.unsent && event.preventDefault()} />

<Section
  title={t('Import chats')}
  lead={t('Branches, dates and attachments are kept. Importing again adds only what is new.')}
>
  <DropZone
    choose={t('Choose files')}
    accept=".zip,.json"
    multiple
    onfile={(file) => imports.add([file], store.workspace?.id)}
    onfolder={(name) => imports.refuseFolder(name)}
  >
    <p>{t('Drop an export here, as a zip or JSON')}</p>
    {#if store.workspaces.length > 1}
      <p class="muted">
        <Sentence text={t('Chats from other apps go to the active workspace, <name/>.')}>
          {#snippet name()}<bdi>{store.workspace?.name}</bdi>{/snippet}
        </Sentence>
      </p>
    {/if}
  </DropZone>

  {#if imports.current}
    {const { state, file, done, total, chats } = $derived(imports.current)}
    <div class="card stack">
      <h3 class="truncate">{file}</h3>
      <ProgressBar {done} {total} />
      <p class="muted">
        {#if state === 'uploading'}
          {t('Uploading. Keep this tab open.')}
        {:else}
          {plural(
            chats ?? 0,
            'Importing: {count} chat so far. It goes on if you leave this page.',
            'Importing: {count} chats so far. It goes on if you leave this page.',
          )}
        {/if}
      </p>
    </div>
  {/if}

  <div class="stack ended" aria-live="polite">
    {#each imports.ended as status (status)}
      <article class="card stack" aria-label={status.file}>
        <h3 class="truncate">{status.file}</h3>
        {#if status.report}<ImportReport report={status.report} file={status.file} />{/if}
        <Alert message={fromServer(status.error ?? '')} />
      </article>
    {/each}
  </div>
</Section>

<Section title={t('Where to get your export')}>
  <dl>
    {#each sources as [app, steps] (app)}
      <dt>{app}</dt>
      <dd class="muted">{steps}</dd>
    {/each}
  </dl>
</Section>

<style>
  .card,
  .ended {
    gap: 0.75rem;
  }

  h3,
  dt {
    font-size: var(--text-sm);
    font-weight: 600;
  }

  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 0.6rem 1.25rem;
    margin: 0;
  }

  dd {
    margin: 0;
  }
</style>
