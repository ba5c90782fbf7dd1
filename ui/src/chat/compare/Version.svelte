<!-- @component One side of a comparison. -->
<script lang="ts" module>
  import type { TranscriptItem } from '../../lib/api';
  import { store } from '../../sync';

  export const authorOf = ({ agent, model }: TranscriptItem) => store.agent(agent)?.name ?? model;
</script>

<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import IconButton from '../../components/IconButton.svelte';
  import { toastError } from '../../components/toast.svelte';
  import { t } from '../../lib/i18n';
  import { stopReply } from '../../sync/actions';
  import type { Conversation } from '../../sync/conversation.svelte';
  import { isUnfinished } from '../../sync/records';
  import ReplyFacts from '../ReplyFacts.svelte';
  import VersionText from './VersionText.svelte';

  interface Props {
    item?: TranscriptItem;
    error: string;
    conversation: Conversation;
    readonly: boolean;
    number: number;
    count: number;
    hidden: boolean;
    busy: boolean;
    onstep: (by: number) => void;
    onchoose: (item: TranscriptItem) => void;
  }

  let { item, error, conversation, readonly, number, count, hidden, busy, onstep, onchoose }: Props =
    $props();

  const place = $derived(t('Version {at} of {count}', { at: number, count }));
</script>

<section aria-label={place} {hidden}>
  <header class="row">
    <h3 class="truncate"><bdi>{item && authorOf(item)}</bdi></h3>
    {#if count > 2}{@render arrow(ChevronLeft, t('Previous version'), -1)}{/if}
    <span class="muted">{place}</span>
    {#if count > 2}{@render arrow(ChevronRight, t('Next version'), 1)}{/if}
  </header>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class="text" tabindex="0">
    {#if item}
      {#key item.id}<VersionText {item} {conversation} {readonly} />{/key}
    {:else}
      <Alert message={error} />
    {/if}
  </div>
  {#if item}
    {const shown = $derived(item)}
    <footer class="row">
      {#if !readonly}
        <Button variant="primary" aria-disabled={busy} onclick={() => onchoose(shown)}>
          {t('Go on with this one')}
        </Button>
        {#if isUnfinished(shown)}
          <Button onclick={() => stopReply(conversation, shown.id).catch(toastError)}>{t('Stop')}</Button>
        {/if}
      {/if}
      <ReplyFacts item={shown} />
    </footer>
  {/if}
</section>

{#snippet arrow(icon: typeof ChevronLeft, label: string, by: number)}
  <IconButton {icon} {label} small data-repeatable onclick={() => onstep(by)} />
{/snippet}

<style>
  section:not([hidden]) {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    overflow: clip;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--bg);
  }

  header,
  footer {
    flex: none;
    gap: 0.35rem;
    min-height: 2.9rem;
    padding: 0.5rem 1rem;
  }

  header {
    border-bottom: 1px solid var(--border);
  }

  footer {
    flex-wrap: wrap;
    border-top: 1px solid var(--border);
  }

  h3 {
    flex: 1;
    font-size: 0.9375rem;
  }

  span {
    flex: none;
    font-size: var(--text-xs);
  }

  .text {
    --sticky-top: -1rem;
    position: relative;
    flex: 1;
    padding: 1rem;
    overflow: hidden auto;
    outline-offset: -2px;
    overscroll-behavior: contain;
  }
</style>
