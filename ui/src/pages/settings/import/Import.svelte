<script lang="ts">
  import Upload from '@lucide/svelte/icons/upload';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import { fromServer, plural, t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import { store } from '../../../sync';
  import Section from '../Section.svelte';
  import ImportReport from './ImportReport.svelte';
  import { Imports } from './imports.svelte';

  const sources = $derived([
    ['ChatGPT', t('Settings › Data controls › Export data. Import the zip from the email.')],
    ['Claude', t('Settings › Privacy › Export data. Import the zip that holds the conversations.')],
    ['Open WebUI', t('Settings › Data Controls › Export Chats. Import the JSON file.')],
    ['LibreChat', t('Export each chat as JSON, with all its branches. Import the files together.')],
    ['Chatkeep', t('Settings › Account › Export all chats. Import the zip.')],
  ]);

  const imports = new Imports();
  let picker = $state<HTMLInputElement>();
  let hovering = $state(false);

  function acceptFiles(event: DragEvent) {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    hovering = event.type === 'dragover';
    if (event.type !== 'drop') return;
    for (const item of event.dataTransfer.items) {
      const file = item.getAsFile();
      if (file && item.webkitGetAsEntry()?.isDirectory) imports.refuseFolder(file.name);
      else if (file) imports.add([file], store.workspace?.id);
    }
  }

  function pick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    imports.add([...(input.files ?? [])], store.workspace?.id);
    input.value = '';
  }
</script>

<!-- The whole window takes a drop, since the browser would open a file that missed the box. -->
<svelte:window
  ondragover={acceptFiles}
  ondrop={acceptFiles}
  ondragleave={() => (hovering = false)}
  onbeforeunload={(event) => imports.unsent && event.preventDefault()}
/>

<Section
  title={t('Import chats')}
  lead={t('Branches, dates and attachments are kept. Importing again adds only what is new.')}
>
  <div class={['drop', { hovering }]}>
    <Upload size={26} />
    <p>{t('Drop an export here, as a zip or JSON')}</p>
    {#if store.workspaces.length > 1}
      <p class="muted">
        <Sentence text={t('Chats from other apps go to the active workspace, <name/>.')}>
          {#snippet name()}<bdi>{store.workspace?.name}</bdi>{/snippet}
        </Sentence>
      </p>
    {/if}
    <Button variant="primary" onclick={() => picker?.click()}>{t('Choose files')}</Button>
    <input bind:this={picker} type="file" accept=".zip,.json" multiple hidden onchange={pick} />
  </div>

  {#if imports.current}
    {const { state, file, done, total, chats } = $derived(imports.current)}
    <div class="card stack">
      <h3 class="truncate">{file}</h3>
      <progress aria-label={t('Progress')} {...total ? { max: total, value: done } : {}}></progress>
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
  .drop {
    display: grid;
    justify-items: center;
    gap: 0.75rem;
    padding: 2rem 1rem;
    border: 1.5px dashed var(--border-strong);
    border-radius: var(--radius-lg);
    text-align: center;
  }

  .drop > :global(svg) {
    color: var(--accent);
  }

  .hovering {
    border-color: var(--accent);
    background: var(--accent-soft);
  }

  .card,
  .ended {
    gap: 0.75rem;
  }

  h3,
  dt {
    font-size: var(--text-sm);
    font-weight: 600;
  }

  progress {
    width: 100%;
    height: 0.375rem;
    overflow: hidden;
    border: 0;
    border-radius: var(--radius-lg);
    background: var(--border);
  }

  progress::-webkit-progress-bar {
    background: none;
  }

  progress::-webkit-progress-value {
    background: var(--accent);
  }

  progress:not(:indeterminate)::-moz-progress-bar {
    background: var(--accent);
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
