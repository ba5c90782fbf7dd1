<!-- @component When a quick chat will be deleted, and the way to keep it. -->
<script lang="ts">
  import Bookmark from '@lucide/svelte/icons/bookmark';
  import Button from '../components/Button.svelte';
  import { toast, toastError } from '../components/toast.svelte';
  import type { Session } from '../lib/api';
  import { t } from '../lib/i18n';
  import { formatDate, parseDate } from '../lib/time';
  import { updateChat } from '../sync/actions';
  import { titleOf } from '../sync/records';

  let { session }: { session: Session } = $props();

  const { expiresAt } = $derived(session);

  async function keep() {
    const title = titleOf(session);
    await updateChat(session.id, { quick: false, archived: false });
    toast(t('Kept. “{title}” is now in your sidebar.', { title }));
  }
</script>

<span class="muted">
  {#if expiresAt}
    <time datetime={parseDate(expiresAt).toISOString()}>
      {t('Expires {date}', { date: formatDate(expiresAt) })}
    </time>
  {:else}
    {t('Does not expire')}
  {/if}
</span>
<Button small icon={Bookmark} onclick={() => keep().catch(toastError)}>{t('Keep')}</Button>

<style>
  span {
    margin-block: 0;
    margin-inline: 0.25rem auto;
    padding-inline-end: 0.4rem;
    font-size: var(--text-xs);
    line-height: 1.25;
    text-wrap: balance;
  }
</style>
