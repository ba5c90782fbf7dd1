<script lang="ts">
  import { withBase } from '../../../lib/base';
  import { t } from '../../../lib/i18n';
  import { formatDate, parseDate } from '../../../lib/time';
  import { describeAction, isOfOneChat, subjectsOf, type AuditEntry } from './entries';

  let { entry }: { entry: AuditEntry } = $props();

  const details = $derived(Object.entries(entry.details ?? {}));
</script>

<li>
  <div class="row who">
    <bdi>{entry.actorName || entry.actor || t('The server')}</bdi>
    {#if entry.superuser}<span class="badge">{t('Superuser')}</span>{/if}
    <time class="muted" datetime={parseDate(entry.created).toISOString()}>{formatDate(entry.created)}</time>
  </div>
  <div class="row what">
    {#if isOfOneChat(entry)}
      <a href={withBase(`/chats/${entry.target}`)}>{describeAction(entry)}</a>
    {:else}
      <span>{describeAction(entry)}</span>
    {/if}
    {#each subjectsOf(entry) as subject (subject)}<bdi class="muted">{subject}</bdi>{/each}
  </div>
  {#if details.length}
    <div class="row details muted">
      {#each details as [name, value] (name)}<span dir="ltr">{name}: {value || '–'}</span>{/each}
    </div>
  {/if}
</li>

<style>
  li {
    padding: 0.65rem 1rem;
    overflow-wrap: anywhere;
    font-size: var(--text-sm);
  }

  li:not(:first-child) {
    border-top: 1px solid var(--border);
  }

  .row {
    flex-wrap: wrap;
    gap: 0 0.6rem;
  }

  .who bdi {
    font-weight: 600;
  }

  time {
    margin-inline-start: auto;
  }

  time,
  .details {
    font-size: var(--text-xs);
  }
</style>
