<script lang="ts">
  import Upload from '@lucide/svelte/icons/upload';
  import Button from '../../components/Button.svelte';
  import { toastError } from '../../components/toast.svelte';
  import { plural, t } from '../../lib/i18n';
  import { droppedFiles } from './droppedFiles';
  import Progress from './Progress.svelte';
  import type { Uploads } from './uploads.svelte';

  let { uploads, compact }: { uploads: Uploads; compact: boolean } = $props();

  let picker = $state<HTMLInputElement>();
  let hovering = $state(false);

  function drag(event: DragEvent) {
    const dragged = event.dataTransfer;
    if (!dragged?.types.includes('Files')) return;
    event.preventDefault();
    hovering = event.type === 'dragover';
    if (event.type === 'drop') droppedFiles(dragged).then((files) => uploads.add(files), toastError);
  }

  function pick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    uploads.add([...(input.files ?? [])]);
    input.value = '';
  }
</script>

<!-- The whole window takes a drop, since the browser would open a file that missed the box. -->
<svelte:window ondragover={drag} ondrop={drag} ondragleave={() => (hovering = false)} />

<div class={['drop', { hovering, compact }]}>
  <Upload size={compact ? 20 : 26} />
  <div>
    <p>{t('Drop files or folders here')}</p>
    <p class="muted">
      {t('PDF, Word, Excel, PowerPoint, ODT, EPUB, RTF, HTML, CSV or text, up to 100 MB each')}
    </p>
  </div>
  <Button variant="primary" onclick={() => picker?.click()}>{t('Choose files')}</Button>
  <input bind:this={picker} type="file" multiple hidden onchange={pick} />
</div>

{#if uploads.busy}
  <Progress label={t('Uploaded')} done={uploads.done} total={uploads.total}>
    {#snippet action()}
      {#if uploads.total > 1}<Button small onclick={() => uploads.cancel()}>{t('Skip the rest')}</Button>{/if}
    {/snippet}
  </Progress>
{/if}

{#if uploads.refusals.length}
  <section class="refusals stack" aria-label={t('Files that were not added')}>
    <div class="row">
      <strong role="alert">
        {plural(
          uploads.refusals.length,
          '{count} file could not be added',
          '{count} files could not be added',
        )}
      </strong>
      {#if uploads.refusals.some(({ passing }) => passing)}
        <Button small onclick={() => uploads.retry()}>{t('Try again')}</Button>
      {/if}
      <Button small onclick={() => (uploads.refusals = [])}>{t('Dismiss')}</Button>
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a long list must scroll by keyboard) -->
    <ul tabindex="0">
      {#each uploads.refusals as { upload, cause } (upload)}
        <li><bdi>{upload.file.name}</bdi>: {cause}</li>
      {/each}
    </ul>
  </section>
{/if}

<style>
  .drop {
    display: flex;
    flex-direction: column;
    align-items: center;
    gap: 0.75rem;
    padding: 3rem 1rem;
    border: 1.5px dashed var(--border-strong);
    border-radius: var(--radius-lg);
    text-align: center;
  }
  .drop > :global(svg) {
    flex: none;
    color: var(--accent);
  }
  .compact {
    flex-flow: row wrap;
    padding: 0.9rem 1rem;
    text-align: start;
  }
  .compact > div {
    flex: 1 1 12rem;
  }
  .hovering {
    border-color: var(--accent);
    background: var(--accent-soft);
  }
  .refusals {
    gap: 0.4rem;
    padding: 0.6rem 0.8rem;
    border-radius: var(--radius);
    background: var(--danger-soft);
    color: var(--danger);
    font-size: var(--text-sm);
  }
  strong {
    flex: 1;
    font-weight: 600;
  }
  ul {
    max-height: 10rem;
    margin: 0;
    padding: 0;
    overflow-y: auto;
    overflow-wrap: anywhere;
    list-style: none;
  }
  bdi {
    font-weight: 500;
  }
</style>
