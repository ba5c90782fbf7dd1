<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import { formatList, plural, t } from '../../../lib/i18n';
  import { formatDate } from '../../../lib/time';
  import type { SyncProblem, SyncResult } from './sync';

  let { result }: { result: SyncResult } = $props();

  const listed = (problems: SyncProblem[]) =>
    problems.map(({ file, error }) => (file ? `${file}\n${error}` : error)).join('\n\n');

  const news = $derived(
    result.messages
      ? formatList([
          plural(result.messages, '{count} new message', '{count} new messages'),
          plural(result.chats, '{count} new chat', '{count} new chats'),
        ])
      : t('Nothing new'),
  );
</script>

<div class="stack">
  <p>{formatDate(result.finishedAt)}</p>
  {#if result.files}
    <p class="muted">
      {plural(
        result.files,
        '{news}. Of {count} transcript: {read} read, {unchanged} unchanged, {failed} failed.',
        '{news}. Of {count} transcripts: {read} read, {unchanged} unchanged, {failed} failed.',
        { news, read: result.read, unchanged: result.unchanged, failed: result.failed },
      )}
    </p>
  {/if}
  {#if result.notice}<p class="muted">{result.notice}</p>{/if}
  <Alert message={listed(result.failures)} />
  {#if result.warnings.length}
    <details>
      <summary>
        {plural(
          result.warnings.length,
          'Lines were skipped in {count} transcript',
          'Lines were skipped in {count} transcripts',
        )}
      </summary>
      <p class="muted">{listed(result.warnings)}</p>
    </details>
  {/if}
</div>

<style>
  .stack {
    gap: 0.4rem;
  }

  summary {
    cursor: pointer;
  }

  details p {
    margin-top: 0.4rem;
    white-space: pre-line;
  }
</style>
