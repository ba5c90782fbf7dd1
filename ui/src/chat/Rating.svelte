<script lang="ts">
  import MessageSquareText from '@lucide/svelte/icons/message-square-text';
  import ThumbsDown from '@lucide/svelte/icons/thumbs-down';
  import ThumbsUp from '@lucide/svelte/icons/thumbs-up';
  import IconButton from '../components/IconButton.svelte';
  import PromptDialog from '../components/PromptDialog.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { rate, removeRating } from '../sync/actions';
  import type { MessageProps } from './Message.svelte';

  let { item, conversation }: Omit<MessageProps, 'readonly'> = $props();

  const { feedback } = $derived(item);
  let commenting = $state(false);

  async function toggle(rating: 1 | -1) {
    if (feedback?.rating === rating) return removeRating(conversation, item.id, feedback.id);
    await rate(conversation, item.id, rating, feedback?.comment);
    commenting = rating < 0;
  }
</script>

{#each [[1, ThumbsUp, t('Good reply')], [-1, ThumbsDown, t('Bad reply')]] as const as [rating, icon, label] (rating)}
  <IconButton
    {icon}
    {label}
    small
    aria-pressed={feedback?.rating === rating}
    onclick={() => toggle(rating).catch(toastError)}
  />
{/each}
{#if feedback}
  <IconButton
    icon={MessageSquareText}
    label={feedback.comment ? t('Edit comment') : t('Add a comment')}
    small
    onclick={() => (commenting = true)}
  />
  {#if commenting}
    <PromptDialog
      title={feedback.rating > 0 ? t('What was good about it?') : t('What went wrong?')}
      label={t('Comment')}
      hint={t('Optional. Your rating is already saved.')}
      rows={4}
      value={feedback.comment}
      save={(comment) => rate(conversation, item.id, feedback.rating, comment)}
      onclose={() => (commenting = false)}
    />
  {/if}
{/if}
