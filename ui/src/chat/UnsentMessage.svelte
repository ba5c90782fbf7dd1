<script lang="ts">
  import Clock from '@lucide/svelte/icons/clock';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import Trash from '@lucide/svelte/icons/trash';
  import Button from '../components/Button.svelte';
  import IconButton from '../components/IconButton.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { sync } from '../sync';
  import type { Conversation } from '../sync/conversation.svelte';
  import type { Unsent } from '../sync/outbox.svelte';
  import { transcriptEnd } from '../sync/view';
  import AgentMenu from './AgentMenu.svelte';
  import Bubble from './Bubble.svelte';
  import CopyButton from './CopyButton.svelte';
  import LocalFile from './LocalFile.svelte';

  let { entry, conversation }: { entry: Unsent; conversation: Conversation } = $props();

  const heldUp = $derived(sync.outbox.isHeldUp(entry));
  const waiting = $derived(entry.problem || heldUp || sync.loader.offline);
  const retry = (changes?: Pick<Unsent, 'anchor'>) => sync.outbox.retry(entry, changes).catch(toastError);
</script>

{#snippet files()}
  {#each entry.files as file, index (index)}<LocalFile {file} />{/each}
{/snippet}

<article aria-label={t('Unsent message')} data-role="user">
  <Bubble text={entry.content} files={entry.files.length ? files : undefined}>
    {#if entry.refusedField === 'agent'}
      <span class="refused" role="alert">{t('Not sent. Its agent is gone or cannot reply.')}</span>
      <span class="choice"><AgentMenu {conversation} /></span>
    {:else if entry.refusedField === 'parent'}
      <span class="refused" role="alert">{t('Not sent. The message before it is gone.')}</span>
      <Button small onclick={() => retry({ anchor: transcriptEnd(conversation) })}>
        {t('Send it here')}
      </Button>
    {:else if entry.refused}
      <span class="refused" role="alert">{t('Not sent.')} {entry.problem}</span>
      <IconButton icon={RotateCw} label={t('Try again')} small onclick={() => retry()} />
    {:else if heldUp}
      <span class="row" role="status"><Clock size={13} />{t('Waiting for the message above.')}</span>
    {:else if waiting}
      <span class="row" role="status">
        <Clock size={13} />{t('Waiting to send.')}
        {sync.loader.offline ? '' : entry.problem}
      </span>
    {:else}
      <span class="sending">{t('Sending…')}</span>
    {/if}
    {#if waiting}
      <CopyButton text={entry.content} />
      <IconButton
        icon={Trash}
        label={t('Discard')}
        small
        onclick={() => sync.outbox.discard(entry).catch(toastError)}
      />
    {/if}
  </Bubble>
</article>

<style>
  span {
    gap: 0.3rem;
    margin-inline-end: 0.3rem;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  .refused {
    color: var(--danger);
    text-align: end;
  }

  /* On a phone the cause takes a line of its own, above the ways on. */
  @media (max-width: 52rem) {
    .refused {
      width: 100%;
    }
  }

  .choice {
    flex: none;
    margin: 0;
  }

  /* Most sends are over before this would be worth reading. */
  .sending {
    animation: hidden 0.6s;
  }

  @keyframes hidden {
    from,
    to {
      visibility: hidden;
    }
  }
</style>
