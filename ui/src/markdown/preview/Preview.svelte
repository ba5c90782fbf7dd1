<!-- @component Runs a block of HTML or SVG, in a frame that has no network and no reach into the app. -->
<script lang="ts">
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import { previewPage, runsScripts } from './page';

  let { source, kind }: { source: string; kind: 'html' | 'svg' } = $props();

  /** The frame's message can come a moment after its load event. */
  const GREETING_WAIT_MS = 2000;

  let frame = $state<HTMLIFrameElement>();
  let phase = $state<'loading' | 'running' | 'failed'>('loading');

  function onmessage(event: MessageEvent) {
    const holder = frame?.contentWindow;
    if (!holder || event.source !== holder) return;
    // A sandboxed frame has no origin that could be named.
    holder.postMessage({ ...previewPage(source, kind), title: t('Preview') }, '*');
    phase = 'running';
  }

  // A browser's error page loads too, but sends no message.
  function expectGreeting() {
    setTimeout(() => phase === 'loading' && (phase = 'failed'), GREETING_WAIT_MS);
  }

  // A transcript that follows its end has pushed the taller block up by the second frame.
  function reveal({ parentElement: block }: HTMLElement) {
    requestAnimationFrame(() => requestAnimationFrame(() => block?.scrollIntoView({ block: 'nearest' })));
  }
</script>

<svelte:window {onmessage} />

<div class={phase} {@attach reveal}>
  <iframe
    bind:this={frame}
    src={withBase('/preview.html')}
    sandbox="allow-scripts allow-forms allow-modals"
    title={t('Preview')}
    onload={expectGreeting}
  ></iframe>
</div>
<p class="code-note" role="status">
  {#if phase === 'failed'}
    {t('The preview did not load. It needs the server, and you may be offline.')}
  {:else if runsScripts}
    {t('This preview has no network, so libraries, fonts and pictures from other sites are missing.')}
  {:else}
    {t('This preview has no network. Its scripts do not run, since this browser is too old to confine them.')}
  {/if}
</p>

<style>
  div {
    height: min(30rem, 58dvh);
    min-height: 6rem;
    margin-bottom: 0.5rem;
    overflow: hidden;
    border-block: 1px solid var(--border);
    resize: vertical;
  }

  .failed {
    display: none;
  }

  iframe {
    display: block;
    width: 100%;
    height: 100%;
    border: 0;
    color-scheme: light;
  }

  .loading iframe {
    visibility: hidden;
  }
</style>
