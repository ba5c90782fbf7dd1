<script lang="ts">
  import Rss from '@lucide/svelte/icons/rss';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { t } from '../../../lib/i18n';
  import { withQuery } from '../chats';
  import Address from './Address.svelte';
  import Entry from './Entry.svelte';
  import { Secrets } from './secrets.svelte';
  import { describeFilter, verdictsOf } from './words';

  const syntaxes = [
    { value: 'atom', label: 'Atom' },
    { value: 'rss', label: 'RSS' },
    { value: 'json', label: 'JSON Feed' },
  ] as const;
  type Syntax = (typeof syntaxes)[number]['value'];

  interface Feed {
    id: string;
    name: string;
    filter: string;
    urls: Record<Syntax, string>;
  }

  /** `filter` is the query string of the list on show, with its `scope`. */
  let { filter, onclose }: { filter: string; onclose: () => void } = $props();

  const feeds = new Secrets<Feed>('/api/chat/feeds');

  const choices = $derived.by(() => {
    const shown = new URLSearchParams(filter);
    const query = (more = {}) => withQuery('', { ...Object.fromEntries(shown), page: '', ...more }).slice(1);
    const verdicts = verdictsOf(shown).length;
    const queries = [query()];
    if (verdicts > 1) queries.push(query({ match: 'any' }));
    if (verdicts === 0) queries.push(query({ rating: '-1', resolved: 'false', match: 'any' }));
    return queries.map((value) => ({ value, label: describeFilter(value) }));
  });

  let chosen = $derived(choices[0]!.value);
  let name = $state('');
  let syntax = $state<Syntax>('atom');

  const create = () =>
    feeds.create({ name: name.trim() || describeFilter(chosen).slice(0, 200), filter: chosen });
</script>

<Dialog title={t('Feeds')} wide {onclose} onsubmit={create}>
  <p class="muted">
    {t(
      'Follow chats in a feed reader. Anyone with a feed’s address sees their titles, summaries and ratings, but never more than you may see. A new password revokes your feeds.',
    )}
  </p>
  <Select label={t('Follow')} options={choices} bind:value={chosen} />
  <Field label={t('Name')} bind:value={name} placeholder={describeFilter(chosen)} maxlength={200} />
  <div>
    <Button type="submit" variant="primary" icon={Rss} busy={feeds.request.busy}>{t('Create feed')}</Button>
  </div>
  <Alert message={feeds.failure} />
  {#if feeds.items?.length}
    <div>
      <div class="row heading">
        <h3>{t('Your feeds')}</h3>
        <Select label={t('Format')} hideLabel options={syntaxes} bind:value={syntax} />
      </div>
      {#each feeds.items as feed (feed.id)}
        {const description = $derived(describeFilter(feed.filter))}
        <Entry title={feed.name} detail={description === feed.name ? '' : description}>
          <Button small busy={feeds.request.busy} onclick={(press) => feeds.revoke(feed, press)}>
            {t('Revoke')}
          </Button>
          {#snippet below()}<Address label={t('Address')} url={feed.urls[syntax]} />{/snippet}
        </Entry>
      {/each}
    </div>
  {/if}
</Dialog>

<style>
  .heading {
    justify-content: space-between;
    margin-bottom: 0.5rem;
  }

  h3 {
    font-size: var(--text-md);
  }
</style>
