<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { formatList, formatNumber, fromServer, plural, t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import { router } from '../../../lib/router.svelte';
  import { store } from '../../../sync';
  import { chooseWorkspace } from '../../../sync/actions';
  import type { Report } from './imports.svelte';

  let { report, file }: { report: Report; file?: string } = $props();

  const counts = $derived<[string, number][]>([
    [t('Imported'), report.imported],
    [t('Updated'), report.updated],
    [t('Already here'), report.unchanged],
    [t('Skipped'), report.skipped.length],
  ]);
  const added = $derived(
    [
      report.messages && plural(report.messages, '{count} message', '{count} messages'),
      report.files && plural(report.files, '{count} attachment', '{count} attachments'),
      report.folders && plural(report.folders, '{count} folder', '{count} folders'),
      report.documents && plural(report.documents, '{count} document', '{count} documents'),
      report.prompts && plural(report.prompts, '{count} prompt', '{count} prompts'),
      report.agents && plural(report.agents, '{count} agent', '{count} agents'),
    ].filter((things) => things !== 0),
  );

  function place({ position, file: name }: Report['skipped'][number]): string {
    return name === file
      ? t('entry {position}', { position })
      : t('entry {position} of {name}', { position, name });
  }

  const workspace = $derived(store.workspaces.find(({ id }) => id === report.workspace));

  async function showChats() {
    await chooseWorkspace(report.workspace);
    router.go('/history?channel=import');
  }
</script>

<Alert message={report.errors.map((error) => t('Not read: {error}.', { error })).join('\n')} />

<dl>
  {#each counts as [label, count] (label)}
    <div>
      <dt class="muted">{label}</dt>
      <dd>{formatNumber(count)}</dd>
    </div>
  {/each}
</dl>

<p class="muted">
  {plural(report.found, 'Found {count} chat from {apps}.', 'Found {count} chats from {apps}.', {
    apps: formatList(report.apps),
  })}
  {added.length ? t('Added {things}.', { things: formatList(added) }) : t('Nothing was added.')}
  {#if report.missingFiles}
    {plural(
      report.missingFiles,
      'Of {count} attachment, only the name could be kept.',
      'Of {count} attachments, only the name could be kept.',
    )}
  {/if}
  {report.notes.map((note) => `${note}.`).join(' ')}
</p>

{#if report.skipped.length || report.warnings.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard scrolls it) -->
  <ul aria-label={t('What was left out')} tabindex="0">
    {#each report.skipped as chat (chat)}
      <li class="muted">
        <Sentence
          text={t('<title/> was skipped because {reason} ({place}).')}
          values={{ reason: fromServer(chat.reason), place: place(chat) }}
        >
          {#snippet title()}<bdi>{chat.title || chat.id || t('An entry')}</bdi>{/snippet}
        </Sentence>
      </li>
    {/each}
    {#each report.warnings as warning, index (index)}<li class="muted">
        {t('Left out: {warning}.', { warning })}
      </li>{/each}
  </ul>
{/if}

{#if workspace}
  <div>
    <Button onclick={() => showChats().catch(toastError)}>
      <span class="truncate">{t('Show the chats in {name}', { name: workspace.name })}</span>
    </Button>
  </div>
{/if}

<style>
  div > :global(.button) {
    max-width: 100%;
  }

  dl {
    display: flex;
    justify-content: space-between;
    gap: 0.5rem;
    max-width: 26rem;
    margin: 0;
  }

  dd {
    margin: 0;
    font-size: var(--text-xl);
    font-weight: 600;
  }

  ul {
    max-height: 16rem;
    margin: 0;
    padding: 0;
    overflow-y: auto;
    list-style: none;
    font-size: var(--text-sm);
    overflow-wrap: anywhere;
  }

  li {
    padding-block: 0.5rem;
    border-top: 1px solid var(--border);
  }

  bdi {
    font-weight: 500;
    color: var(--text);
  }
</style>
