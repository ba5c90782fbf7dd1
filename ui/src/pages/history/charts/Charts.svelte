<!-- @component The figures of a period, for all agents or one. Each leads to the chats behind it. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Select from '../../../components/Select.svelte';
  import type { Overview } from '../../../lib/api';
  import { withBase } from '../../../lib/base';
  import { formatNumber, plural, t } from '../../../lib/i18n';
  import { router } from '../../../lib/router.svelte';
  import { now } from '../../../lib/time';
  import { store } from '../../../sync';
  import { useQuery } from '../../../sync/query.svelte';
  import { noAgent, sentimentName, sentiments, useAgents, withQuery } from '../chats';
  import PersonSelect from '../PersonSelect.svelte';
  import Bars, { type Bar } from './Bars.svelte';
  import Card from './Card.svelte';
  import Days from './Days.svelte';
  import { lastDays, sumOf } from './figures';

  let { agent }: { agent?: string } = $props();

  const periods = $derived(
    [7, 30, 90, 365].map((value) => ({
      value,
      label: plural(value, 'Last {count} day', 'Last {count} days'),
    })),
  );
  const [good, bad, quiet] = ['var(--hue-0)', 'var(--hue-bad)', 'var(--hue-5)'];
  const moods: Record<string, string> = { positive: good, negative: bad, mixed: 'var(--hue-2)' };
  const noInsights = $derived(t('No chat of this period has been summarized yet.'));

  const days = $derived(periods.find(({ value }) => `${value}` === router.query.get('days'))?.value ?? 30);
  const period = $derived(lastDays(days, new Date(now())));
  const owner = $derived(router.query.get('owner') ?? '');
  const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const agents = useAgents();
  const overview = useQuery<Overview>(
    () => withQuery('/api/chat/overview', { ...period, tz, agent, owner }),
    // A long period is too much to sum up again after every change on a busy server.
    () => (days <= 30 ? 'all' : 10_000),
  );

  /** The list behind a figure that counts chats. */
  function link(filter: Record<string, string> = {}): string {
    const path = agent ? `/agents/${agent}/chats` : '/chats';
    return withQuery(path, { ...period, owner, archived: 'any', ...filter });
  }

  /** The list behind one that counts replies, whose chats may have another agent and a later date by now. */
  function replyLink(replyAgent: string | undefined, filter: Record<string, string> = {}): string {
    const replies = { replyAgent, replyFrom: period.from, replyTo: period.to };
    return withQuery('/chats', { ...replies, owner, archived: 'any', ...filter });
  }

  function chatBar(label: string, chats: number, color: string, filter: Record<string, string>): Bar {
    return { label, href: link(filter), parts: [{ value: chats, color }] };
  }

  function agentBar(id: string, parts: Bar['parts']): Bar {
    // The figures can arrive ahead of the agents' names.
    const unnamed = id && !agents.all ? '…' : t('No agent');
    return { label: agents.find(id)?.name ?? unnamed, href: replyLink(id || noAgent), parts };
  }

  const chatsWith = (counts: Overview['topics'], wanted: string) =>
    sumOf(counts.filter(({ value }) => value === wanted));
</script>

<div class="choices">
  <Select
    label={t('Period')}
    hideLabel
    options={periods}
    bind:value={() => days, (value) => router.setQuery('days', String(value))}
  />
  {#if store.adminsReadChats !== false}
    <PersonSelect value={owner} onchange={(id) => router.setQuery('owner', id || null)} />
  {/if}
</div>
<Alert message={overview.error} />

{#if overview.data}
  {const figures = $derived(overview.data)}
  {const totals = $derived([
    [t('Chats'), sumOf(figures.days), link()],
    [t('Unresolved'), chatsWith(figures.resolved, 'false'), link({ resolved: 'false' })],
    [t('Replies recovered'), figures.recovered, replyLink(agent, { reply: 'recovered' })],
    [t('Replies failed'), figures.failed, replyLink(agent, { reply: 'failed' })],
  ] as const)}
  <div class="stack charts" aria-busy={overview.loading}>
    <div class="totals">
      {#each totals as [label, count, href] (label)}
        <a class="card" href={href && withBase(href)}>
          <span class="muted">{label}</span> <strong>{formatNumber(count)}</strong>
        </a>
      {/each}
    </div>
    <Card
      title={t('Chats by day of last activity')}
      empty={!figures.days.length && t('No chat was active in this period.')}
    >
      <Days {figures} {link} />
    </Card>
    <div class="pairs">
      <Card
        title={t('Ratings by agent')}
        empty={!figures.ratings.length && t('Nobody has rated a reply of this period.')}
      >
        <Bars
          bars={figures.ratings.map(({ agent, up, down }) =>
            agentBar(agent, [
              {
                value: up,
                name: t('up|rating'),
                color: good,
                href: replyLink(agent || noAgent, { rating: '1' }),
              },
              {
                value: down,
                name: t('down|rating'),
                color: bad,
                href: replyLink(agent || noAgent, { rating: '-1' }),
              },
            ]),
          )}
        />
      </Card>
      <Card
        title={t('Tokens by agent')}
        empty={!figures.tokens.length && t('No model has reported its token use.')}
      >
        <Bars
          bars={figures.tokens.map(({ agent, input, output }) =>
            agentBar(agent, [
              { value: input, name: t('in|tokens'), color: quiet },
              { value: output, name: t('out|tokens'), color: 'var(--hue-1)' },
            ]),
          )}
        />
      </Card>
      <Card title={t('Sentiment')} empty={!figures.sentiment.length && noInsights}>
        <Bars
          bars={sentiments.map((sentiment) =>
            chatBar(
              sentimentName(sentiment),
              chatsWith(figures.sentiment, sentiment),
              moods[sentiment] ?? quiet,
              {
                sentiment,
              },
            ),
          )}
        />
      </Card>
      <Card title={t('Top topics')} empty={!figures.topics.length && noInsights}>
        <Bars
          bars={figures.topics.map(({ value, chats }) => chatBar(value, chats, good, { topic: value }))}
        />
      </Card>
    </div>
  </div>
{/if}

<style>
  .choices {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 11rem));
    gap: 0.5rem;
  }

  .charts {
    --hue-0: light-dark(#2f8a72, #5bb99d);
    --hue-1: light-dark(#4677b8, #7aa5de);
    --hue-2: light-dark(#c98f22, #dcb05c);
    --hue-3: light-dark(#8c62b3, #b494d6);
    --hue-4: light-dark(#c9657f, #e08fa5);
    --hue-5: light-dark(#919a95, #78827d);
    --hue-bad: light-dark(#c9533f, #e8897c);
  }

  .totals,
  .pairs {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
    gap: 1rem;
  }

  .pairs {
    grid-template-columns: 1fr 1fr;
  }

  a {
    display: grid;
    align-content: space-between;
    padding-block: 0.9rem;
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    border-color: var(--border-strong);
  }

  strong {
    font-size: var(--text-xl);
    font-weight: 600;
  }

  @media (max-width: 40rem) {
    .totals {
      grid-template-columns: 1fr 1fr;
    }

    .pairs {
      grid-template-columns: 1fr;
    }
  }
</style>
