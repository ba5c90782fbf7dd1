<!-- @component One line that names a call and how it went, with its arguments and result folded away. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Wrench from '@lucide/svelte/icons/wrench';
  import type { ToolCall } from '../../lib/api';
  import { fromServer, t } from '../../lib/i18n';
  import { fileOfCall } from '../files';
  import StoredFile from '../StoredFile.svelte';
  import Arguments from './Arguments.svelte';
  import PlainText from './PlainText.svelte';

  let { call }: { call: ToolCall } = $props();

  const statuses: Record<ToolCall['status'], string> = $derived({
    pending: t('Waiting for approval'),
    approved: t('About to run'),
    started: t('Running…'),
    done: '',
    denied: t('Denied'),
    failed: t('Failed'),
    unknown: t('Outcome unknown'),
    delegated: t('Handed to the caller'),
  });
  // An unknown outcome is told outside the fold, and a tool's own error is its result too.
  const cause = $derived(call.status === 'unknown' ? '' : call.error);
  const result = $derived(call.result === call.error ? '' : call.result);
  let open = $state(false);
</script>

<details bind:open class={['muted', call.status]}>
  <summary class="row">
    <Wrench size={14} />
    <span class="truncate"><bdi>{call.name}</bdi>{call.server && ` · ${call.server}`}</span>
    {#if statuses[call.status]}<span class="status">{statuses[call.status]}</span>{/if}
    <span class="row arrow"><ChevronRight size={14} /></span>
  </summary>
  {#if open}
    <div class="body">
      <strong>{t('Arguments')}</strong>
      <Arguments value={call.argumentsText || call.arguments} />
      {#if cause}
        <strong>{call.status === 'denied' ? t('Reason') : t('Error')}</strong>
        <PlainText text={cause} />
      {/if}
      {#if result}
        <strong>{t('Result')}</strong>
        <PlainText text={result} />
      {:else if call.status === 'done' && !call.files.length}
        <p>{t('The tool returned nothing.')}</p>
      {/if}
      {#if call.files.length}
        <div class="row files">
          {#each call.files as name (name)}<StoredFile file={fileOfCall(call, name)} />{/each}
        </div>
      {/if}
    </div>
  {/if}
</details>
{#if call.status === 'unknown'}
  <p class="doubt" role="note">
    {call.error ? fromServer(call.error) : t('This call may or may not have run.')}
    {t('Check whether it took effect before you ask for it again.')}
  </p>
{/if}

<style>
  summary {
    gap: 0.4rem;
    width: fit-content;
    max-width: 100%;
    padding-block: 0.2rem;
    border-radius: var(--radius-sm);
    cursor: pointer;
  }

  summary::-webkit-details-marker {
    display: none;
  }

  summary:hover,
  bdi {
    color: var(--text);
  }

  [open] .arrow {
    rotate: calc(90deg * var(--forward));
  }

  .status {
    flex: none;
    padding: 0.05rem 0.5rem;
    border-radius: 1rem;
    background: var(--bg-sunken);
    font-size: var(--text-xs);
  }

  .started summary > :global(svg) {
    color: var(--accent);
    animation: pulse 1.2s infinite;
  }

  .failed .status {
    background: var(--danger-soft);
    color: var(--danger);
  }

  :is(.pending, .unknown) .status {
    background: var(--warning-soft);
    color: var(--warning);
  }

  .body {
    display: flex;
    flex-direction: column;
    gap: 0.3rem;
    margin-block: 0.1rem 0.5rem;
    margin-inline: 0.4rem 0;
    padding-inline-start: 0.9rem;
    border-inline-start: 2px solid var(--border);
  }

  strong {
    margin-top: 0.2rem;
    font-size: var(--text-xs);
    font-weight: 500;
  }

  .files {
    flex-wrap: wrap;
  }

  .doubt {
    margin-block: 0.25rem;
    padding: 0.5rem 0.9rem;
    border-radius: var(--radius);
    background: var(--warning-soft);
    font-size: var(--text-sm);
  }
</style>
