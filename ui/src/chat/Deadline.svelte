<!-- @component When retention will delete a chat. -->
<script lang="ts">
  import type { DateString } from '../lib/api';
  import { t } from '../lib/i18n';
  import { formatDate, parseDate } from '../lib/time';

  let { date }: { date: DateString } = $props();
</script>

<time class="muted" datetime={parseDate(date).toISOString()}>
  {t('Will be deleted on {date} if unused', { date: formatDate(date) })}
</time>

<style>
  time {
    margin-inline-start: 0.25rem;
    font-size: var(--text-xs);
  }
</style>
