<script lang="ts">
  import { formatList, formatNumber, fromServer, plural, t } from '../../../lib/i18n';
  import type { Count, MoveReport } from './move.svelte';

  let { report }: { report: MoveReport } = $props();

  const rows = $derived<[string, Count][]>([
    [t('People'), report.people],
    [t('Groups'), report.groups],
    [t('Providers'), report.providers],
    [t('Agents'), report.agents],
    [t('Prompts'), report.prompts],
    [t('Documents'), report.documents],
    [t('Chats'), report.chats],
  ]);
  const things = $derived(
    formatList([
      plural(report.messages, '{count} message', '{count} messages'),
      plural(report.files, '{count} attachment', '{count} attachments'),
    ]),
  );
  const lists = $derived([
    { title: t('Things to check'), lines: report.notes },
    { title: t('Left out'), lines: report.leftOut },
  ]);
</script>

<table>
  <thead>
    <tr class="muted">
      <td></td>
      <th scope="col">{report.dryRun ? t('To add') : t('Added')}</th>
      <th scope="col">{t('Already here')}</th>
      <th scope="col">{t('Left out')}</th>
    </tr>
  </thead>
  <tbody>
    {#each rows as [label, { added, existing, skipped }] (label)}
      <tr>
        <th scope="row">{label}</th>
        {#each [added, existing, skipped] as count, column (column)}
          <td class={{ muted: count === 0 }}>{formatNumber(count)}</td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>

<p class="muted">
  {report.dryRun ? t('It would add {things}.', { things }) : t('Added {things}.', { things })}
  {#if report.missingFiles}
    {plural(
      report.missingFiles,
      'Of {count} attachment, only the name could be kept.',
      'Of {count} attachments, only the name could be kept.',
    )}
  {/if}
</p>

{#each lists.filter(({ lines }) => lines.length) as { title, lines } (title)}
  <div>
    <h4>{title}</h4>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard scrolls it) -->
    <ul aria-label={title} tabindex="0">
      {#each lines as line, index (index)}<li class="muted" dir="auto">{fromServer(line)}</li>{/each}
    </ul>
  </div>
{/each}

<style>
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
  }

  th,
  td {
    padding-block: 0.35rem;
    font-weight: 500;
    text-align: end;
  }

  th[scope='col'] {
    padding-inline-start: 0.75rem;
  }

  th[scope='row'] {
    text-align: start;
  }

  tbody tr,
  li {
    border-top: 1px solid var(--border);
  }

  h4 {
    margin: 0.25rem 0 0.35rem;
    font-size: var(--text-sm);
    font-weight: 600;
  }

  ul {
    max-height: 60rem;
    margin: 0;
    padding: 0;
    overflow-y: auto;
    list-style: none;
    overflow-wrap: anywhere;
  }

  li {
    padding-block: 0.4rem;
  }

  li::first-letter {
    text-transform: uppercase;
  }
</style>
