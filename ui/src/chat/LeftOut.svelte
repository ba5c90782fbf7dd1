<script lang="ts">
  import type { Message, Omission } from '../lib/api';
  import { fromServer, t } from '../lib/i18n';

  let { item }: { item: Message } = $props();

  function describe({ reason, detail = '', files = [], maxTokens = 0 }: Omission): string {
    const names = files.map((name) => t('“{name}”', { name })).join(', ');
    switch (reason) {
      case 'images_refused':
        return t('Written without {names}: the model refused the request with images.', { names });
      case 'files_missing':
        return t('Written without {names}: missing from storage.', { names });
      case 'files_unsupported':
        return t('Written without {names}: a model takes only images, text and documents.', { names });
      case 'too_long':
        return t('Written without an earlier message, which is too long for this model.');
      case 'max_tokens':
        return t('Limited to {count} tokens: the agent’s limit does not fit the model’s context.', {
          count: maxTokens,
        });
      default:
        return files.some((name) => !detail.includes(name))
          ? `${names}: ${fromServer(detail)}`
          : fromServer(detail);
    }
  }

  // ReplyEnding shows the one that says how the reply ended.
  const omissions = $derived(item.leftOut?.filter(({ reason }) => reason !== item.finishReason));
  const notes = $derived(new Set(omissions?.map(describe).filter(Boolean)));
</script>

{#each notes as note (note)}
  <p class="muted" role="note">{note}</p>
{/each}

<style>
  p {
    margin: 0.25rem 0 0;
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
</style>
