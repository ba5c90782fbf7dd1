<!-- @component A passage that a reply drew on, with the way to its document. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import ExternalLink from '@lucide/svelte/icons/external-link';
  import { onMount } from 'svelte';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import { toastError } from '../../components/toast.svelte';
  import { errorMessage, statusOf, type Source } from '../../lib/api';
  import { kindOf } from '../../lib/fileKinds';
  import { t } from '../../lib/i18n';
  import { fileOfDocument } from '../../pages/library/open';
  import { fileUrl, saveFile, tokenReuse, type ServerFile } from '../files';
  import { placeOf } from './place';

  let { source, onclose }: { source: Source; onclose: () => void } = $props();

  const place = $derived(placeOf(source));
  let original = $state.raw<{ file: ServerFile; url: string }>();
  let problem = $state('');

  async function findFile({ document, message, file, title }: Source): Promise<ServerFile | undefined> {
    if (message && file) return { collection: 'messages', record: message, name: file, label: title };
    return document ? fileOfDocument(document) : undefined;
  }

  async function load() {
    try {
      const file = await findFile(source);
      original = file && { file, url: await fileUrl(file) };
      problem = '';
    } catch (error) {
      original = undefined;
      const isGone = statusOf(error) === 404;
      problem = isGone ? t('The document has been deleted, or is not yours to read.') : errorMessage(error);
    }
  }

  // The link holds a token that soon expires.
  onMount(() => {
    load();
    const timer = setInterval(load, tokenReuse);
    return () => clearInterval(timer);
  });
</script>

<Dialog title={source.title || t('Source')} wide {onclose}>
  {#if place}<p class="muted">{t('From {place}', { place })}</p>{/if}
  {#if source.text}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a long passage scrolls, also by keyboard) -->
    <blockquote dir="auto" tabindex="0">{source.text}</blockquote>
  {:else}
    <p class="muted">{t('No passage is kept with this source.')}</p>
  {/if}
  {#if problem}
    <p class="muted" role="status">{problem}</p>
  {:else if original}
    {const { file, url } = $derived(original)}
    <div>
      {#if kindOf(file.name) === 'pdf'}
        <Button icon={ExternalLink} href={source.page ? `${url}#page=${source.page}` : url} target="_blank">
          {source.page ? t('Open the PDF at page {page}', { page: source.page }) : t('Open the PDF')}
        </Button>
      {:else}
        <Button icon={Download} onclick={() => saveFile(file).catch(toastError)}>
          {t('Download the document')}
        </Button>
      {/if}
    </div>
  {/if}
</Dialog>

<style>
  blockquote {
    max-height: 55dvh;
    margin: 0;
    padding-block: 0.1rem;
    padding-inline: 0.9rem 0;
    overflow-y: auto;
    border-inline-start: 2px solid var(--accent);
    font-size: var(--text-sm);
    white-space: pre-wrap;
  }
</style>
