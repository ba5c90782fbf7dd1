<script lang="ts">
  import ChatMenu from '../chat/ChatMenu.svelte';
  import WaitingMark from '../chat/WaitingMark.svelte';
  import Button from '../components/Button.svelte';
  import { toastError } from '../components/toast.svelte';
  import type { Session } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { now, period } from '../lib/time';
  import { store, sync } from '../sync';
  import { titleOf } from '../sync/records';

  interface Row {
    id: string;
    title: string;
    session?: Session;
  }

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
    for (const session of store.chats) {
      const heading = session.pinned ? t('Pinned') : period(session.lastActivity, today);
      (headed[heading] ??= []).push({ id: session.id, title: titleOf(session), session });
    }
    return Object.entries(headed).filter(([, rows]) => rows.length);
  });
</script>

{#each groups as [heading, rows] (heading)}
  <h2>{heading}</h2>
  <ul aria-label={heading}>
    {#each rows as { id, title, session } (id)}
      {const current = $derived(router.path === `/c/${id}`)}
      <li class={['row', { current }]}>
        <a
          href={withBase(`/c/${id}`)}
          class="truncate"
          dir="auto"
          aria-current={current ? 'page' : undefined}
        >
          {title}
        </a>
        {#if session?.waiting}
          <WaitingMark />
        {:else if store.isReplying(id)}
          <span class="dot" role="img" aria-label={t('Replying')}></span>
        {/if}
        {#if session}<span class="menu">
            <ChatMenu {session} label={t('Options for {title}', { title })} small />
          </span>{/if}
      </li>
    {/each}
  </ul>
{:else}
  {#if store.workspace}<p class="muted">{t('Your chats will be kept here.')}</p>{/if}
{/each}
{#if store.hasOlder}
  <Button small variant="ghost" onclick={() => sync.loader.loadOlder().catch(toastError)}>
    {t('Show older chats')}
  </Button>
{/if}

<style>
  h2,
  p {
    padding: 1.1rem 0.7rem 0.35rem;
  }

  h2 {
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 500;
    letter-spacing: 0;
  }

  ul {
    margin: 0;
    padding: 0;
  }

  li {
    gap: 0;
    padding-inline-end: 0.15rem;
    border-radius: var(--radius);
  }

  li:hover {
    background: var(--bg-hover);
  }

  li.current {
    background: var(--bg-active);
  }

  a {
    flex: 1;
    padding-block: 0;
    padding-inline: 0.7rem 0.3rem;
    border-radius: inherit;
    color: inherit;
    line-height: calc(var(--control) - 0.125rem);
    text-decoration: none;
    outline-offset: -2px;
  }

  .dot {
    width: 0.45rem;
    height: 0.45rem;
    margin-inline: 0.3rem 0.55rem;
    border-radius: 50%;
    background: var(--accent);
    animation: pulse 1.2s infinite;
  }

  .menu {
    display: flex;
  }

  @media (hover: hover) {
    li:not(:hover, :focus-within, :has(:global([aria-expanded='true']))) .menu {
      width: 0;
      overflow: hidden;
    }
  }
</style>
