<script lang="ts">
  import type { Message } from '../lib/api';
  import { isolate, t } from '../lib/i18n';
  import { formatDate } from '../lib/time';
  import { store } from '../sync';

  let { item }: { item: Message } = $props();

  const { usage } = $derived(item);
  const author = $derived(item.model || store.agent(item.agent)?.name);
  const facts = $derived(
    [
      author && isolate(author),
      usage?.outputTokens &&
        t('{input} tokens in, {output} out', { input: usage.inputTokens, output: usage.outputTokens }),
      item.contextStart && t('earlier messages left out'),
    ].filter(Boolean),
  );
</script>

<small class="truncate" title={formatDate(item.sentAt || item.created)}>{facts.join(' · ')}</small>

<style>
  small {
    margin-inline-start: 0.5rem;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }
</style>
