<!-- @component The search box and filters of a list of chats. `filter` holds the API's parameters. -->
<script lang="ts">
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import X from '@lucide/svelte/icons/x';
  import Button from '../../components/Button.svelte';
  import type { Agent, Folder, Session } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { formatDate } from '../../lib/time';
  import { byName } from '../../shell/folders/listed';
  import { layout } from '../../shell/layout.svelte';
  import { store } from '../../sync';
  import Select from '../../components/Select.svelte';
  import { channelName, channelNames, noAgent, sentimentName, sentiments, type Scope } from './chats';
  import PersonSelect from './PersonSelect.svelte';

  interface Props {
    filter: Record<string, string>;
    scope: Scope;
    /** The chats on show. Their channels and topics are offered too, since there is no list of all. */
    chats: Session[];
    /** Absent when the list is of one agent. */
    agents?: Agent[];
    /** The user's own, in a list of their own chats. */
    folders?: Folder[];
    onchange: (changes: Record<string, string>) => void;
  }

  let { filter, scope, chats, agents, folders = [], onchange }: Props = $props();

  const topicList = $props.id();
  let unfolded = $state(false);

  const channels = $derived(
    new Set([...Object.keys(channelNames()), ...chats.map(({ channel }) => channel)]),
  );
  const topics = $derived(new Set(chats.flatMap(({ insights }) => insights?.topics ?? [])));

  // A figure of the overview leads to the chats that an agent replied in, whichever agent they have now.
  const agentFilter = $derived(filter.replyAgent && !filter.agent ? 'replyAgent' : 'agent');

  const choices = $derived<Record<string, [label: string, unset: string, [string, string][]]>>({
    ...(agents && {
      [agentFilter]: [
        t('Agent'),
        t('Any agent'),
        [...agents, { id: noAgent, name: t('No agent') }].map(({ id, name }) => [
          id,
          agentFilter === 'agent' ? name : t('Replies: {name}', { name }),
        ]),
      ],
    }),
    ...((folders.length > 0 || filter.folder) && {
      folder: [
        t('Folder'),
        t('Any folder'),
        [{ id: 'none', name: t('No folder') }, ...folders.toSorted(byName)].map(({ id, name }) => [id, name]),
      ],
    }),
    channel: [t('Channel'), t('Any channel'), [...channels].map((value) => [value, channelName(value)])],
    rating: [t('Rating'), t('Any rating'), Object.entries({ 1: t('Thumbs up'), '-1': t('Thumbs down') })],
    sentiment: [t('Sentiment'), t('Any sentiment'), sentiments.map((value) => [value, sentimentName(value)])],
    resolved: [
      t('Outcome'),
      t('Any outcome'),
      Object.entries({ true: t('Resolved'), false: t('Unresolved') }),
    ],
    archived: [
      t('Archive|noun'),
      t('Not archived'),
      Object.entries({ true: t('Only archived'), any: t('Archived or not') }),
    ],
  });

  const foldedCount = $derived(
    [...Object.keys(choices), 'owner', 'externalUser', 'topic', 'internal'].filter((name) => filter[name])
      .length,
  );

  // Links from the overview and from a chat's facts set these, and nothing here does.
  const chips = $derived(
    Object.entries({
      reply:
        filter.reply && (filter.reply === 'failed' ? t('With a failed reply') : t('With a recovered reply')),
      from: filter.from && t('From {date}', { date: readable(filter.from) }),
      to: filter.to && t('Before {date}', { date: readable(filter.to) }),
      replyFrom: filter.replyFrom && t('Replies from {date}', { date: readable(filter.replyFrom) }),
      replyTo: filter.replyTo && t('Replies before {date}', { date: readable(filter.replyTo) }),
      key: filter.key && t('Of one API key'),
      ...Object.fromEntries(
        Object.entries(filter)
          .filter(([name]) => name.startsWith('metadata.'))
          .map(([name, value]) => [name, `${name.slice('metadata.'.length)}: ${value}`]),
      ),
    }).filter(([, label]) => label),
  );

  function readable(date: string): string {
    return Number.isNaN(Date.parse(date)) ? date : formatDate(date);
  }

  function optionsOf(name: string, unset: string, known: [string, string][]) {
    const current = filter[name];
    const other = current && !known.some(([value]) => value === current) ? [[current, current] as const] : [];
    return [['', unset] as const, ...known, ...other].map(([value, label]) => ({ value, label }));
  }
</script>

{#snippet textBox(name: string, label: string, list?: string)}
  <input
    class="input"
    type="search"
    aria-label={label}
    placeholder={label}
    maxlength="300"
    autocapitalize="off"
    {list}
    bind:value={() => filter[name] ?? '', (text) => onchange({ [name]: text })}
  />
{/snippet}

<search class="stack">
  <div class="row">
    {@render textBox('q', t('Search these chats'))}
    {#if layout.narrow}
      <Button icon={ListFilter} aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
        {t('Filters')}
        {#if foldedCount}<span class="badge">
            {foldedCount} <span class="visually-hidden">{t('set')}</span>
          </span>{/if}
      </Button>
    {/if}
  </div>
  {#if unfolded || !layout.narrow}
    <div class="choices">
      {#if scope === 'all' && store.adminsReadChats !== false}
        <PersonSelect value={filter.owner ?? ''} onchange={(owner) => onchange({ owner })} />
      {/if}
      {#each Object.entries(choices) as [name, [label, unset, known]] (name)}
        <Select
          {label}
          hideLabel
          options={optionsOf(name, unset, known)}
          bind:value={() => filter[name] ?? '', (value) => onchange({ [name]: value })}
        />
      {/each}
      {#if scope === 'all'}{@render textBox('externalUser', t('External ID'))}{/if}
      {@render textBox('topic', t('Topic'), topicList)}
      <datalist id={topicList}>
        {#each topics as topic (topic)}<option value={topic}></option>{/each}
      </datalist>
      <label class="row muted">
        <input
          type="checkbox"
          bind:checked={() => filter.internal === 'true', (on) => onchange({ internal: on ? 'true' : '' })}
        />
        {t('Show internal')}
      </label>
    </div>
  {/if}
  {#if chips.length}
    <div class="row chips">
      {#each chips as [name, label = ''] (name)}
        <Button
          small
          icon={X}
          aria-label={t('Remove filter: {label}', { label })}
          onclick={() => onchange({ [name]: '' })}
        >
          {label}
        </Button>
      {/each}
    </div>
  {/if}
</search>

<style>
  search {
    gap: 0.5rem;
  }

  .choices {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(11.5rem, 1fr));
    gap: 0.5rem;
  }

  .chips {
    flex-wrap: wrap;
  }

  @media (max-width: 40rem) {
    .choices {
      grid-template-columns: 1fr 1fr;
    }
  }
</style>
