<!-- @component Says why a reply ended early, if it did, and offers the ways on. -->
<script lang="ts">
  import Button from '../components/Button.svelte';
  import type { Message } from '../lib/api';
  import { fromServer, t } from '../lib/i18n';

  interface Props {
    item: Message;
    /** Another reply is being started. */
    busy: boolean;
    oncontinue?: () => void;
    onretry?: () => void;
  }

  let { item, busy, oncontinue, onretry }: Props = $props();

  const headings: Record<string, string> = $derived({
    failed: t('Response failed'),
    interrupted: t('Response interrupted'),
    cancelled: t('Stopped'),
    length: t('Cut off at the length limit'),
    max_steps: t('Out of steps'),
    refusal: t('Refused'),
    content_filter: t('Filtered'),
    blank: t('Blank reply'),
  });
  const heading = $derived(headings[item.status] ?? headings[item.finishReason]);
  const cause = $derived(
    item.error || item.leftOut?.find(({ reason }) => reason === item.finishReason)?.detail,
  );
  const isFinal = $derived(['refusal', 'content_filter', 'blank'].includes(item.finishReason));
</script>

{#if heading}
  <div class={['row', { failed: item.status === 'failed' }]}>
    <p>
      <strong>{heading}</strong>
      {#if cause}<span dir="auto">{fromServer(cause)}</span>{/if}
    </p>
    {#if oncontinue && !isFinal}<Button small aria-disabled={busy} onclick={oncontinue}>
        {t('Continue')}
      </Button>{/if}
    {#if onretry}<Button small aria-disabled={busy} onclick={onretry}>{t('Retry')}</Button>{/if}
  </div>
{/if}

<style>
  div {
    flex-wrap: wrap;
    margin-top: 0.6rem;
    padding-block: 0.5rem;
    padding-inline: 0.9rem 0.5rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
    font-size: var(--text-sm);
  }

  p {
    flex: 1 1 8rem;
  }

  /* On a phone, two buttons go under a cause, which would otherwise be a narrow column. */
  p:has(span) {
    flex-basis: 12rem;
  }

  strong {
    font-weight: 500;
  }

  span {
    display: block;
    color: var(--text-muted);
  }

  .failed {
    background: var(--danger-soft);
  }

  .failed strong {
    color: var(--danger);
  }
</style>
