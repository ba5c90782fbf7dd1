<!-- @component What is known about a chat: its facts, insights and ratings. -->
<script lang="ts">
  import { auth, type Session, type User } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { language, t } from '../../lib/i18n';
  import { formatDate } from '../../lib/time';
  import type { Conversation } from '../../sync/conversation.svelte';
  import { useQuery } from '../../sync/query.svelte';
  import { channelName, listPath, useAgents, withQuery, type Scope } from './chats';
  import Ratings from './Ratings.svelte';
  import SummarizeButton from './tools/SummarizeButton.svelte';
  import Verdicts from './Verdicts.svelte';

  let { conversation, session, scope }: { conversation: Conversation; session: Session; scope: Scope } =
    $props();

  const agents = useAgents();
  const agent = $derived(agents.find(session.agent));
  const owner = useQuery<User>(() =>
    scope === 'all' && session.owner ? `/api/collections/users/records/${session.owner}` : undefined,
  );
  const facts = $derived(
    Object.entries({
      [t('User')]: owner.data?.name || owner.data?.email,
      [t('Channel')]: channelName(session.channel),
      [t('Messages')]: t('{all} ({own} from the user)', {
        all: session.messageCount,
        own: session.userMessageCount,
      }),
      [t('Last activity')]: formatDate(session.lastActivity),
      [t('Expires')]: formatDate(session.expiresAt),
      [t('Language')]: session.insights?.language && languageName(session.insights.language),
      [t('Workflow')]: session.workflow,
      [t('Key')]: auth.isAdmin && session.sessionKey,
    }).filter(([, value]) => value),
  );

  /** What a program has noted. A text or a number leads to the other chats that have it. */
  const metadata = $derived(
    Object.entries(session.metadata ?? {}).map(([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      return { name, text, filter: typeof value === 'object' ? undefined : { [`metadata.${name}`]: text } };
    }),
  );

  function languageName(code: string): string | undefined {
    try {
      return new Intl.DisplayNames(language().tag, { type: 'language' }).of(code);
    } catch {
      return code; // a model's own words
    }
  }

  const show = (record: Session) => conversation.apply({ collection: 'sessions', action: 'update', record });
</script>

{#snippet linked(text: string, filter?: Record<string, string>)}
  {#if filter && text}<a href={withBase(withQuery(listPath(scope), filter))}>{text}</a>{:else}{text}{/if}
{/snippet}

<dl>
  {#if agent}
    <dt>{t('Agent')}</dt>
    <dd>
      {#if auth.isAdmin && !agent.owner}<a href={withBase(`/agents/${agent.id}`)}>
          {agent.name}
        </a>{:else}{agent.name}{/if}
    </dd>
  {/if}
  {#if session.externalUser}
    {const { externalUser } = $derived(session)}
    <dt>{t('External user')}</dt>
    <dd>{@render linked(externalUser, scope === 'all' ? { externalUser } : undefined)}</dd>
  {/if}
  {#each facts as [name, value] (name)}
    <dt>{name}</dt>
    <dd>{value}</dd>
  {/each}
</dl>

{#if metadata.length}
  <section class="stack" aria-label={t('Metadata')}>
    <h2>{t('Metadata')}</h2>
    <dl class="metadata">
      {#each metadata as { name, text, filter } (name)}
        <dt>{name}</dt>
        <dd>{@render linked(text, filter)}</dd>
      {/each}
    </dl>
  </section>
{/if}

<section class="stack" aria-label={t('Insights')}>
  <div class="row">
    <h2>{t('Insights')}</h2>
    {#if auth.isAdmin}<SummarizeButton {session} ondone={show} />{/if}
  </div>
  {#if session.summary}
    <p dir="auto">{session.summary}</p>
  {:else}
    <p class="muted">{t('This chat has not been summarized yet.')}</p>
  {/if}
  {#if session.insights}
    <div class="row verdicts"><Verdicts insights={session.insights} list={listPath(scope)} /></div>
  {/if}
  {#if session.summaryAt && session.summaryAt < session.lastActivity}
    <p class="muted">
      {t('The chat has gone on since {date}, when this was written.', {
        date: formatDate(session.summaryAt),
      })}
    </p>
  {/if}
</section>

<section class="stack" aria-label={t('Ratings')}>
  <h2>{auth.isAdmin ? t('Ratings') : t('Your ratings')}</h2>
  <Ratings {conversation} {scope} />
</section>

<style>
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 0.3rem 1rem;
    margin: 0;
  }

  dt {
    color: var(--text-muted);
    white-space: nowrap;
  }

  .metadata {
    grid-template-columns: fit-content(50%) 1fr;
    overflow-wrap: anywhere;
  }

  .metadata dt {
    white-space: normal;
  }

  dd {
    margin: 0;
  }

  section {
    gap: 0.6rem;
    padding-top: 1rem;
    border-top: 1px solid var(--border);
  }

  h2 {
    flex: 1;
    font-size: var(--text-sm);
  }

  .verdicts {
    flex-wrap: wrap;
    gap: 0.35rem;
  }
</style>
