<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import { tick } from 'svelte';
  import IconButton from '../components/IconButton.svelte';
  import { t } from '../lib/i18n';
  import BranchSwitcher from './BranchSwitcher.svelte';
  import Bubble from './Bubble.svelte';
  import CopyButton from './CopyButton.svelte';
  import type { MessageProps } from './Message.svelte';
  import MessageEditor from './MessageEditor.svelte';
  import MessageFiles, { hasFiles } from './MessageFiles.svelte';

  let { item, conversation, readonly }: MessageProps = $props();

  const id = $derived(item.id);
  const { edits, removedFiles } = $derived(conversation.notes);
  let editing = $derived(!readonly && edits.get(id) !== undefined);
  let actions = $state<HTMLElement>();

  async function endEditing() {
    edits.set(id);
    removedFiles.set(id);
    editing = false;
    await tick();
    actions?.querySelector<HTMLElement>('[data-edit]')?.focus();
  }
</script>

{#snippet files()}
  <MessageFiles message={item} />
{/snippet}

{#if editing}
  <MessageEditor {item} {conversation} onclose={endEditing} />
{:else}
  <Bubble text={item.content} files={hasFiles(item) ? files : undefined}>
    <span bind:this={actions} class="row quiet">
      <CopyButton text={item.content} />
      {#if !readonly}
        <IconButton icon={Pencil} label={t('Edit')} small data-edit onclick={() => (editing = true)} />
      {/if}
    </span>
    <BranchSwitcher {item} {conversation} {readonly} />
  </Bubble>
{/if}

<style>
  .quiet {
    gap: 0.1rem;
    opacity: var(--quiet-opacity, 1);
  }
</style>
