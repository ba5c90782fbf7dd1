<script lang="ts">
  import Dialog from '../components/Dialog.svelte';
  import { toastError } from '../components/toast.svelte';
  import { kindOf } from '../lib/fileKinds';
  import { t } from '../lib/i18n';
  import { fileUrl, saveFile, type ServerFile } from './files';
  import FileTile from './FileTile.svelte';

  let { file }: { file: ServerFile } = $props();

  const { collection, record, name, label, encoding } = $derived(file);
  const isPicture = $derived(kindOf(name) === 'picture');
  let picture = $state<string>();
  let enlarged = $state<string>();

  $effect(() => {
    // Offline, the name stands in for the picture.
    if (isPicture) fileUrl({ collection, record, name }).then((url) => (picture = url), console.warn);
  });

  async function open() {
    // An address holds a token that soon expires, so each use gets a new one.
    if (isPicture) enlarged = await fileUrl(file);
    else await saveFile(file);
  }

  const note = $derived(encoding && t('Read as {encoding}', { encoding }));
</script>

<button
  type="button"
  aria-label={isPicture ? t('View {name}', { name: label }) : t('Download {name}', { name: label })}
  title={note || undefined}
  onclick={() => open().catch(toastError)}
>
  <FileTile name={label} {picture} {note} />
</button>
{#if enlarged}
  <Dialog title={label} wide onclose={() => (enlarged = undefined)}>
    <img src={enlarged} alt={label} />
  </Dialog>
{/if}

<style>
  button {
    border-radius: var(--radius);
  }

  img {
    max-height: 75dvh;
    object-fit: contain;
  }
</style>
