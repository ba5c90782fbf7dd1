<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { router } from '../../../lib/router.svelte';
  import { store } from '../../../sync';
  import { chooseWorkspace } from '../../../sync/actions';
  import { counted } from '../../history/tools/words';
  import type { Report } from './imports.svelte';

  let { report, file }: { report: Report; file?: string } = $props();

  const counts = $derived<[string, number][]>([
    ['Imported', report.imported],
    ['Updated', report.updated],
    ['Already here', report.unchanged],
    ['Skipped', report.skipped.length],
  ]);
  const added = $derived(
    new Intl.ListFormat('en-GB').format(
      Object.entries({ message: report.messages, attachment: report.files, document: report.documents })
        .filter(([, count]) => count > 0)
        .map(([noun, count]) => counted(count, noun)),
    ),
  );
  const place = (chat: Report['skipped'][number]) =>
    `entry ${chat.position}${chat.file === file ? '' : ` of ${chat.file}`}`;

  const workspace = $derived(store.workspaces.find(({ id }) => id === report.workspace));

  async function showChats() {
    await chooseWorkspace(report.workspace);
    router.go('/history?channel=import');
  }
</script>

<Alert message={report.errors.map((error) => `Not read: ${error}.`).join('\n')} />

<dl>
  {#each counts as [label, count] (label)}
    <div>
      <dt class="muted">{label}</dt>
      <dd>{count.toLocaleString()}</dd>
    </div>
  {/each}
</dl>

<p class="muted">
  Found {counted(report.found, 'chat')} from {report.apps.join(' and ')}.
  {added ? `Added ${added}.` : 'Nothing was added.'}
  {#if report.missingFiles}
    Of {counted(report.missingFiles, 'attachment')}, only the name could be kept.
  {/if}
  {report.notes.map((note) => `${note}.`).join(' ')}
</p>

{#if report.skipped.length || report.warnings.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard scrolls it) -->
  <ul aria-label="What was left out" tabindex="0">
    {#each report.skipped as chat (chat)}
      <li>
        <bdi>{chat.title || chat.id || 'An entry'}</bdi>
        <span class="muted">was skipped because {chat.reason} ({place(chat)}).</span>
      </li>
    {/each}
    {#each report.warnings as warning, index (index)}<li class="muted">Left out: {warning}.</li>{/each}
  </ul>
{/if}

{#if workspace}
  <div>
    <Button onclick={() => showChats().catch(toastError)}>
      <span class="truncate">Show the chats in {workspace.name}</span>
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
  }
</style>
