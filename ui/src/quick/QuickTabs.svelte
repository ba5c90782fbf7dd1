<script lang="ts" module>
  import type { Session } from '../lib/api';

  export interface Tab {
    id: string;
    /** Unset until the server has the chat. */
    session?: Session;
  }
</script>

<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import X from '@lucide/svelte/icons/x';
  import { tick } from 'svelte';
  import Menu from '../components/Menu.svelte';
  import { language, t } from '../lib/i18n';
  import { now, timeLeft } from '../lib/time';
  import { store } from '../sync';
  import { titleOf } from '../sync/records';

  interface Props {
    tabs: Tab[];
    active?: string;
    onchoose: (id: string) => void;
    onclose: (id: string) => void;
  }

  let { tabs, active, onchoose, onclose }: Props = $props();

  const element = (id?: string) => document.getElementById(`quick-${id}`);

  $effect(() => void element(active)?.scrollIntoView({ block: 'nearest', inline: 'nearest' }));

  function status({ id, session }: Tab): string {
    if (session?.waiting) return t('waiting for approval');
    if (store.isReplying(id)) return t('replying…');
    return session?.expiresAt ? t('expires {when}', { when: timeLeft(session.expiresAt, now()) }) : '';
  }

  const items = $derived(
    tabs.map((tab) => ({
      label: titleOf(tab.session),
      detail: status(tab),
      checked: tab.id === active,
      run: () => onchoose(tab.id),
    })),
  );

  async function onkeydown(event: KeyboardEvent, id: string, at: number) {
    if (event.key === 'Delete') return event.repeat || onclose(id);
    const [after, before] = [(at + 1) % tabs.length, at - 1];
    const [ArrowRight, ArrowLeft] = language().isRightToLeft ? [before, after] : [after, before];
    const to = { ArrowRight, ArrowLeft, Home: 0, End: -1 }[event.key];
    const next = to === undefined ? undefined : tabs.at(to);
    if (!next) return;
    event.preventDefault();
    onchoose(next.id);
    // A chat that opens takes the focus, but here the user is still moving along the tabs.
    await tick();
    element(next.id)?.focus();
  }
</script>

<div class="row tabs" role="tablist" aria-label={t('Quick chats')}>
  {#each tabs as tab, at (tab.id)}
    <button
      type="button"
      id="quick-{tab.id}"
      class="row"
      role="tab"
      aria-selected={tab.id === active}
      tabindex={tab.id === active ? 0 : -1}
      onclick={(event) => ((event.target as Element).closest('.close') ? onclose : onchoose)(tab.id)}
      onkeydown={(event) => onkeydown(event, tab.id, at)}
    >
      <span class="truncate text">
        <span data-title>{titleOf(tab.session)}</span>
        <small class={['truncate', { waiting: tab.session?.waiting }]}>{status(tab)}</small>
      </span>
      <!-- A tab may hold no second control, so keyboards use Delete or the panel's button. -->
      <span class="close" title={t('Close tab')} aria-hidden="true"><X size={13} /></span>
    </button>
  {/each}
</div>
<!-- A phone has room for two tabs, and nothing else would tell of the rest. -->
{#if tabs.length > 2}
  <Menu label={t('All {count} tabs', { count: tabs.length })} {items}>
    <span class="row muted count">{tabs.length}<ChevronDown size={14} /></span>
  </Menu>
{/if}

<style>
  .count {
    gap: 0.15rem;
  }

  .tabs {
    flex: 1;
    gap: 0.2rem;
    padding: 0.45rem;
    overflow-x: auto;
  }

  button {
    flex: 0 1 11rem;
    gap: 0.1rem;
    min-width: 8.5rem;
    height: 2.6rem;
    padding-block: 0;
    padding-inline: 0.65rem 0.25rem;
    border-radius: var(--radius);
    font-size: 0.8125rem;
    font-weight: 500;
    line-height: 1.25;
    text-align: start;
  }

  button:hover {
    background: var(--bg-hover);
  }

  button[aria-selected='true'] {
    background: var(--bg-raised);
    box-shadow:
      0 0 0 1px var(--border),
      var(--shadow-sm);
  }

  .text {
    flex: 1;
  }

  small {
    display: block;
    color: var(--text-muted);
    font-size: 0.6875rem;
    font-weight: 400;
  }

  .waiting {
    color: var(--warning);
    font-weight: 500;
  }

  .close {
    display: flex;
    padding: 0.3rem;
    border-radius: var(--radius-sm);
    color: var(--text-muted);
  }

  .close:hover {
    background: var(--bg-active);
  }
</style>
