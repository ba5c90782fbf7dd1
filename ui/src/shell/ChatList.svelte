<script lang="ts">
  import { toastError } from '../components/toast.svelte';
  import type { Session } from '../lib/api';
  import { t } from '../lib/i18n';
  import { now, period } from '../lib/time';
  import { store, sync } from '../sync';
  import { titleOf } from '../sync/records';
  import ChatLine from './ChatLine.svelte';
  import { dropInto } from './folders/drag';
  import { looseChats } from './folders/listed';
  import MoreLink from './MoreLink.svelte';
  import type { Selection } from './selection/selection.svelte';
  import SidebarHeading from './SidebarHeading.svelte';

  interface Row {
    id: string;
    title: string;
    session?: Session;
  }

  let { selection }: { selection: Selection } = $props();

  const groups = $derived.by(() => {
    const headed: Record<string, Row[]> = { [t('Not sent yet')]: [], [t('Pinned')]: [] };
    const listed = new Set(store.sessions.map(({ id }) => id));
    // A message whose chat does not exist, yet or any more, must still be within reach.
    for (const entry of sync.outbox.entries) {
      if (entry.kind !== 'send' || listed.has(entry.session) || !(entry.problem || sync.loader.offline))
        continue;
      listed.add(entry.session);
      headed[t('Not sent yet')]?.push({
        id: entry.session,
        title: titleOf({ preview: entry.content.slice(0, 80) }),
      });
    }
    const today = now();
    for (const session of looseChats()) {
      const heading = session.pinned ? t('Pinned') : period(session.lastActivity, today);
      (headed[heading] ??= []).push({ id: session.id, title: titleOf(session), session });
    }
    return Object.entries(headed).filter(([, rows]) => rows.length);
  });
</script>

<div {@attach dropInto()}>
  {#each groups as [heading, rows] (heading)}
    <SidebarHeading text={heading} />
    <ul aria-label={heading}>
      {#each rows as row (row.id)}<ChatLine {...row} {selection} />{/each}
    </ul>
  {:else}
    {#if store.workspace && !store.chats.length}<p class="muted">{t('Your chats will be kept here.')}</p>{/if}
  {/each}
  {#if store.hasOlder}
    <MoreLink onclick={() => sync.loader.loadOlder().catch(toastError)}>{t('Show older chats')}</MoreLink>
  {/if}
</div>

<style>
  /* It fills the sidebar, so that a chat can be dragged out of a folder when no other is outside one. */
  div {
    flex: 1 0 auto;
    min-height: 3rem;
    border-radius: var(--radius);
  }

  p {
    padding: 1.1rem 0.7rem 0.35rem;
  }

  ul {
    margin: 0;
    padding: 0;
  }
</style>
