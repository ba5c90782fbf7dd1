<!-- @component When a quick chat will be deleted, and the way to keep it. -->
<script lang="ts">
  import Bookmark from '@lucide/svelte/icons/bookmark';
  import Button from '../components/Button.svelte';
  import { toast, toastError } from '../components/toast.svelte';
  import type { Session } from '../lib/api';
  import { formatDate, parseDate } from '../lib/time';
  import { updateChat } from '../sync/actions';
  import { titleOf } from '../sync/records';

  let { session }: { session: Session } = $props();

  const { expiresAt } = $derived(session);

  async function keep() {
    const title = titleOf(session);
    await updateChat(session.id, { quick: false, archived: false });
    toast(`Kept. “${title}” is now in your sidebar.`);
  }
</script>

<span class="muted">
  {#if expiresAt}
    <time datetime={parseDate(expiresAt).toISOString()}>
      Expires {formatDate(expiresAt)}
    </time>
  {:else}
    Does not expire
  {/if}
</span>
<Button small icon={Bookmark} onclick={() => keep().catch(toastError)}>Keep</Button>

<style>
  span {
    margin: 0 auto 0 0.25rem;
    padding-right: 0.4rem;
    font-size: var(--text-xs);
    line-height: 1.25;
    text-wrap: balance;
  }
</style>
