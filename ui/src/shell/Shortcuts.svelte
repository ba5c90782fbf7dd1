<script lang="ts">
  import Lazy from '../components/Lazy.svelte';
  import { toasts } from '../components/toast.svelte';
  import { isCombo } from '../lib/keys';
  import { router } from '../lib/router.svelte';
  import { listedChats } from './folders/listed';
  import { layout } from './layout.svelte';
  import { keys } from './shortcuts';

  function stepChat(by: number) {
    const chats = listedChats();
    const next = chats[chats.findIndex((chat) => router.path === `/c/${chat.id}`) + by];
    if (next) router.go(`/c/${next.id}`);
  }

  const anywhere = {
    [keys.newChat]: () => router.go('/'),
    [keys.search]: () => (layout.searchOpen = true),
    [keys.quickChat]: () => (layout.quickChatsOpen = !layout.quickChatsOpen),
    [keys.sidebar]: () => layout.toggleSidebar(),
    [keys.help]: () => (layout.helpOpen = true),
  };
  // On a Mac these move the caret, so they yield to a field with text in it.
  const outsideText = {
    [keys.previousChat]: () => stepChat(-1),
    [keys.nextChat]: () => stepChat(1),
  };
  const outsideFields = {
    [keys.focusComposer]: () =>
      [...document.querySelectorAll<HTMLElement>('[data-composer]')].at(-1)?.focus(),
    '?': () => (layout.helpOpen = true),
  };

  function onkeydown(event: KeyboardEvent) {
    if (event.defaultPrevented || document.querySelector(':modal')) return;
    const field = document.activeElement?.closest<HTMLInputElement>(
      'input:not([type=checkbox]), textarea, select',
    );
    const undo = toasts.shown.findLast(({ isUndo }) => isUndo);
    // In a field with text in it, the keys undo typing.
    const whileOffered = undo && !field?.value && { [keys.undo]: () => toasts.act(undo) };
    const offered = {
      ...anywhere,
      ...(!field?.value && outsideText),
      ...(!field && outsideFields),
      ...whileOffered,
    };
    const run = Object.entries(offered).find(([combo]) => isCombo(event, combo))?.[1];
    if (!run) return;
    event.preventDefault();
    run();
  }
</script>

<svelte:window {onkeydown} />

{#if layout.searchOpen}
  <Lazy load={() => import('../search/SearchDialog.svelte')} onclose={() => (layout.searchOpen = false)} />
{/if}
{#if layout.helpOpen}
  <Lazy load={() => import('./ShortcutsDialog.svelte')} onclose={() => (layout.helpOpen = false)} />
{/if}
