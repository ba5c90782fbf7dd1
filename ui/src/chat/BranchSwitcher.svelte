<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import IconButton from '../components/IconButton.svelte';
  import { toastError } from '../components/toast.svelte';
  import { formatNumber, t } from '../lib/i18n';
  import { switchBranch } from '../sync/actions';
  import type { MessageProps } from './Message.svelte';

  let { item, conversation, readonly }: MessageProps = $props();

  let arrows = $state<HTMLElement>();
  const count = $derived(item.siblings.length);
  const at = $derived(item.siblings.indexOf(item.id));

  // It wraps around, since a button that became disabled would drop the keyboard's focus.
  function step(by: number) {
    const message = item.siblings.at((at + by) % count)!;
    const through = conversation.notes.subBranches.get(message);
    const spot = { message, through, linked: readonly, arrowsTop: arrows?.getBoundingClientRect().top };
    // A reader looks at the other branch without moving the chat's head.
    if (readonly) conversation.goTo(spot);
    else switchBranch(conversation, spot).catch(toastError);
  }
</script>

{#if count > 1}
  <span
    bind:this={arrows}
    class="row"
    data-arrows
    role="group"
    aria-label={t('Version {at} of {count}', { at: at + 1, count })}
  >
    <IconButton
      icon={ChevronLeft}
      label={t('Previous version')}
      small
      data-repeatable
      onclick={() => step(-1)}
    />
    {formatNumber(at + 1)}/{formatNumber(count)}
    <IconButton icon={ChevronRight} label={t('Next version')} small data-repeatable onclick={() => step(1)} />
  </span>
{/if}

<style>
  span {
    flex: none;
    gap: 0;
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
</style>
