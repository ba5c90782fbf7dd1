<script lang="ts" module>
  import type { MenuItem } from '../../components/Menu.svelte';

  export interface Row {
    title: string;
    /** The record's own page, if it has one. */
    href?: string;
    detail: string;
    /** The detail tells of a fault, and so is shown whole. */
    faulty?: boolean;
    /** The detail is shown whole in any case. */
    whole?: boolean;
    badge?: string;
    /** Absent when the user may not change this record. */
    edit?: () => void;
    /** A button for the one thing that the row is waiting for. */
    action?: { label: string; run: () => void };
    more?: MenuItem[];
  }
</script>

<script lang="ts" generics="T extends { id: string }">
  import type { Snippet } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Menu from '../../components/Menu.svelte';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';

  interface Props {
    records: { readonly items: T[] | undefined; readonly failure: string; reload(): unknown };
    only?: (record: T) => boolean;
    describe: (record: T) => Row;
    empty?: string;
    /** Goes under a row's detail. */
    below?: Snippet<[T]>;
  }

  let { records, only = () => true, describe, empty, below }: Props = $props();
</script>

{#if records.failure && !records.items}
  <Alert message={records.failure} />
  <div><Button onclick={() => records.reload()}>{t('Try again')}</Button></div>
{:else if records.items}
  <ul class="card">
    {#each records.items.filter(only) as record (record.id)}
      {const { title, href, detail, faulty, whole, badge, edit, action, more } = $derived(describe(record))}
      <li class="row">
        <div>
          <p class="row">
            <strong class="truncate">
              {#if href}<a href={withBase(href)}>{title}</a>{:else}{title}{/if}
            </strong>
            {#if badge}<span class="badge">{badge}</span>{/if}
          </p>
          <p class={['muted', { faulty, truncate: !faulty && !whole }]}>{detail}</p>
          {@render below?.(record)}
        </div>
        {#if more?.length}<Menu small label={t('More for {name}', { name: title })} items={more} />{/if}
        {#if action}<Button small aria-label="{action.label} {title}" onclick={action.run}>
            {action.label}
          </Button>{/if}
        {#if edit}<Button small aria-label={t('Edit {name}', { name: title })} onclick={edit}>
            {t('Edit')}
          </Button>{/if}
      </li>
    {:else}
      <li class="muted">{empty}</li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  li {
    padding: 0.75rem 1rem;
  }

  li + li {
    border-top: 1px solid var(--border);
  }

  li > div {
    flex: 1;
    min-width: 0;
  }

  /* A badge goes below a title that needs the room. */
  p.row {
    flex-wrap: wrap;
    row-gap: 0;
  }

  p {
    overflow-wrap: anywhere;
  }

  .faulty {
    color: var(--danger);
  }

  strong {
    font-size: 0.9375rem;
    font-weight: 500;
  }
</style>
