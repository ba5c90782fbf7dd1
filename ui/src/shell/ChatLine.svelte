<!-- @component A chat in the sidebar. One that has yet to reach the server has no `session`. -->
<script lang="ts" module>
  import { lazy } from '../lib/lazy.svelte';

  const selectBox = lazy(() => import('./selection/SelectBox.svelte'));
</script>

<script lang="ts">
  import ChatMenu from '../chat/ChatMenu.svelte';
  import type { Session } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
  import { hasVirtualKeyboard } from '../lib/keys';
  import { router } from '../lib/router.svelte';
  import { startDrag } from './folders/drag';
  import type { Selection } from './selection/selection.svelte';
  import SidebarRow from './SidebarRow.svelte';

  interface Props {
    id: string;
    session?: Session;
    title: string;
    selection: Selection;
  }

  let { id, session, title, selection }: Props = $props();

  const current = $derived(router.path === `/c/${id}`);
  const SelectBox = $derived(selection.active && session ? selectBox()?.default : undefined);
  const selecting = $derived(!!SelectBox);

  function selectWithShift(event: MouseEvent) {
    if (!event.shiftKey || !session) return;
    event.preventDefault();
    event.stopPropagation();
    selection.toggle(id);
  }
</script>

<li
  draggable={!!session && !hasVirtualKeyboard()}
  ondragstart={(event) => session && startDrag(event, session, selection)}
>
  <SidebarRow chats={session ? [session] : []} current={selecting ? selection.has(id) : current}>
    {#if SelectBox}
      <span class="row box"><SelectBox {selection} {id} {title} /></span>
      <span class="truncate title" dir="auto" aria-hidden="true">{title}</span>
    {:else}
      <a
        href={withBase(`/c/${id}`)}
        class="truncate title"
        dir="auto"
        aria-current={current ? 'page' : undefined}
        onclick={selectWithShift}
      >
        {title}
      </a>
    {/if}
    {#snippet menu()}
      {#if session && !selecting}
        <ChatMenu
          {session}
          label={t('Options for {title}', { title })}
          small
          onselect={() => selection.toggle(id)}
        />
      {/if}
    {/snippet}
  </SidebarRow>
</li>

<style>
  li {
    list-style: none;
  }

  .box {
    padding-inline-start: 0.7rem;
  }

  .title {
    flex: 1;
    padding-inline: 0.7rem;
    border-radius: inherit;
    color: inherit;
    line-height: calc(var(--control) - 0.125rem);
    text-decoration: none;
    outline-offset: -2px;
  }
</style>
