<!-- @component A code block's buttons, and the diagram or preview that can take its text's place. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Code from '@lucide/svelte/icons/code';
  import Copy from '@lucide/svelte/icons/copy';
  import Download from '@lucide/svelte/icons/download';
  import ImageIcon from '@lucide/svelte/icons/image';
  import Play from '@lucide/svelte/icons/play';
  import Lazy from '../components/Lazy.svelte';
  import { toastError } from '../components/toast.svelte';
  import { copyText } from '../lib/clipboard';
  import { t } from '../lib/i18n';
  import { kindOfCode } from './codeKind';
  import type { Drawing } from './diagram/drawing';

  interface Props {
    code: string;
    info: string;
    language: string;
    growing: boolean;
    /** The reader has seen the code grow. */
    grew: boolean;
    onhidetext: (hidden: boolean) => void;
  }

  let { code, info, language, growing, grew, onhidetext }: Props = $props();

  const NOTE_MS = 1500;

  const kind = $derived(growing ? undefined : kindOfCode(language, code));

  /** For a moment after a press: whether the code was copied. */
  let copied = $state<boolean>();
  const Icon = $derived(copied ? Check : Copy);

  // Asking for a preview holds for one text: it does not pass to other code that takes this place.
  let previewed = $state<string>();
  const previewing = $derived(previewed === code);

  let drawing = $state.raw<Drawing>();
  let wantsSource = $state(false);
  const picture = $derived(kind === 'diagram' && drawing && 'svg' in drawing ? drawing : undefined);
  const shownPicture = $derived(wantsSource ? undefined : picture);
  // A source that the reader has seen grow stays until its picture is there. Any other would only flash by.
  const awaitsPicture = $derived(kind === 'diagram' && !drawing && !grew);

  $effect(() => onhidetext(previewing || awaitsPicture || !!shownPicture));

  async function copy() {
    copied = await copyText(code).then(
      () => true,
      () => false,
    );
    setTimeout(() => (copied = undefined), NOTE_MS);
  }

  async function download() {
    const { downloadCode, downloadDiagram } = await import('./download');
    if (shownPicture) await downloadDiagram(code);
    else downloadCode(info, code);
  }

  function loadDiagram() {
    const loading = import('./diagram/Diagram.svelte');
    loading.catch(() => (drawing = { failure: 'notLoaded' }));
    return loading;
  }
</script>

<div class={['code-bar', { previewing }]}>
  <span class="truncate">{info}</span>
  {#if picture}
    <button type="button" onclick={() => (wantsSource = !wantsSource)}>
      {#if wantsSource}<ImageIcon size={14} />{t('Diagram')}{:else}<Code size={14} />{t('Code')}{/if}
    </button>
  {:else if kind === 'html' || kind === 'svg'}
    <button type="button" onclick={() => (previewed = previewing ? undefined : code)}>
      {#if previewing}<Code size={14} />{t('Code')}{:else}<Play size={14} />{t('Preview')}{/if}
    </button>
  {/if}
  {const downloadLabel = $derived(shownPicture ? t('Download diagram') : t('Download code'))}
  <button
    type="button"
    aria-label={downloadLabel}
    title={downloadLabel}
    onclick={() => download().catch(toastError)}
  >
    <Download size={14} />
  </button>
  <button type="button" onclick={copy} aria-live="polite">
    <Icon size={14} />
    {#if copied === undefined}{t('Copy code')}{:else}{copied ? t('Copied') : t('Could not copy')}{/if}
  </button>
</div>
{#if kind === 'diagram'}
  <Lazy load={loadDiagram} source={code} hidden={wantsSource} ondrawn={(drawn) => (drawing = drawn)} />
{/if}
{#if previewing && (kind === 'html' || kind === 'svg')}
  <Lazy load={() => import('./preview/Preview.svelte')} source={code} {kind} />
{:else if awaitsPicture}
  <p class="code-note">{t('Drawing the diagram…')}</p>
{/if}
