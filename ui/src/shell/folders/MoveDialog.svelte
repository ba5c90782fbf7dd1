<!-- @component Moves chats to a folder, which it can make, or to another workspace. -->
<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import Check from '@lucide/svelte/icons/check';
  import FolderIcon from '@lucide/svelte/icons/folder';
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import MessagesSquare from '@lucide/svelte/icons/messages-square';
  import Alert from '../../components/Alert.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Select from '../../components/Select.svelte';
  import { Submission } from '../../components/submission.svelte';
  import type { Folder, Session } from '../../lib/api';
  import { plural, t } from '../../lib/i18n';
  import { newId } from '../../lib/id';
  import { hasVirtualKeyboard, isComposing } from '../../lib/keys';
  import { store } from '../../sync';
  import { useRecords } from '../../sync/query.svelte';
  import { moveChats } from '../selection/changeChats';
  import { addFolder } from './folders';
  import { byName } from './listed';

  interface Props {
    chats: Session[];
    onmoved?: () => void;
    onclose: () => void;
  }

  interface Choice {
    /** Empty for no folder, and unset for one that has yet to be made. */
    id?: string;
    name: string;
    label: string;
    icon: LucideIcon;
  }

  let { chats, onmoved, onclose }: Props = $props();

  // svelte-ignore state_referenced_locally (from here on the choice is the user's)
  let workspace = $state(chats[0]?.workspace || (store.workspace?.id ?? ''));
  let typed = $state('');
  let list: HTMLElement;

  const submission = new Submission();
  const all = useRecords<Folder>('folders', () => 'mine');
  const folders = $derived(
    workspace === store.workspace?.id
      ? store.folders
      : all.data?.filter((folder) => folder.workspace === workspace),
  );
  /** A new folder's id for each workspace, so that a second try makes no second folder. */
  const newIds: Record<string, string> = {};

  const choices = $derived.by((): Choice[] => {
    const name = typed.trim();
    if (!folders) return [];
    const wanted = name.toLowerCase();
    const isExact = (folder: { name: string }) => folder.name.toLowerCase() === wanted;
    const found = folders
      .filter((folder) => folder.name.toLowerCase().includes(wanted))
      .sort((a, b) => Number(isExact(b)) - Number(isExact(a)) || byName(a, b))
      .map(({ id, name }) => ({ id, name, label: name, icon: FolderIcon }));
    if (!name) {
      const home = store.workspaces.find(({ id }) => id === workspace)?.name ?? '';
      return [{ id: '', name: home, label: t('No folder'), icon: MessagesSquare }, ...found];
    }
    if (found.some(isExact)) return found;
    return [...found, { name, label: t('New folder “{name}”', { name }), icon: FolderPlus }];
  });

  const holdsAll = (folder?: string) =>
    chats.every((chat) => chat.workspace === workspace && chat.folder === folder);

  function choose({ id, name }: Choice) {
    // The row that opened this dialog can be gone before the answer comes, and its props with it.
    const [moved, done, close] = [chats, onmoved, onclose];
    submission.run(async () => {
      const folder = id ?? (await addFolder((newIds[workspace] ??= newId()), name, workspace)).id;
      await moveChats(moved, { workspace, folder, name });
      close();
      done?.();
    });
  }

  function stepFocus(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || isComposing(event)) return;
    event.preventDefault();
    const stops = [...list.querySelectorAll<HTMLElement>('input, button')];
    stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  }

  function chooseFirst(event: KeyboardEvent) {
    if (event.key !== 'Enter' || isComposing(event)) return;
    event.preventDefault();
    if (typed.trim() && choices[0]) choose(choices[0]);
  }
</script>

<Dialog title={plural(chats.length, 'Move {count} chat', 'Move {count} chats')} {onclose}>
  {#if store.workspaces.length > 1}
    <Select
      label={t('Workspace')}
      options={store.workspaces.map(({ id, name }) => ({ value: id, label: name }))}
      bind:value={workspace}
    />
  {/if}
  <!-- svelte-ignore a11y_no_static_element_interactions (it only passes the focus between its controls) -->
  <div bind:this={list} class="stack folders" onkeydown={stepFocus}>
    <!-- svelte-ignore a11y_autofocus (in a dialog) -->
    <input
      class="input"
      type="search"
      maxlength="200"
      aria-label={t('Find a folder, or name a new one')}
      placeholder={t('Find a folder, or name a new one')}
      autofocus={!hasVirtualKeyboard()}
      bind:value={typed}
      onkeydown={chooseFirst}
    />
    <ul aria-label={t('Folders')} aria-busy={submission.busy}>
      {#each choices as choice (choice.id)}
        <li>
          <button
            type="button"
            class="row"
            aria-current={holdsAll(choice.id) || undefined}
            onclick={() => choose(choice)}
          >
            <choice.icon size={16} color="var(--text-muted)" />
            <span class="truncate">{choice.label}</span>
            {#if holdsAll(choice.id)}<Check size={16} />{/if}
          </button>
        </li>
      {/each}
    </ul>
  </div>
  <Alert message={submission.failure || (folders ? '' : all.error)} />
</Dialog>

<style>
  .folders {
    gap: 0.5rem;
  }

  /* Its height is fixed, so that the field stays where it is while the list narrows. */
  ul {
    height: min(15rem, 35dvh);
    margin: 0;
    padding: 0;
    overflow-y: auto;
    list-style: none;
  }

  button {
    gap: 0.6rem;
    width: 100%;
    min-height: var(--control);
    padding: 0 0.7rem;
    border-radius: var(--radius);
    font-size: var(--text-sm);
    outline-offset: -2px;
  }

  button:hover {
    background: var(--bg-hover);
  }

  button > :global(.lucide-check) {
    margin-inline-start: auto;
  }
</style>
