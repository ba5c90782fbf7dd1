<!-- @component The calls that stand at one place in a reply. -->
<script lang="ts">
  import type { ToolCall } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import type { Conversation } from '../../sync/conversation.svelte';
  import Approval from './Approval.svelte';
  import CallRow from './CallRow.svelte';

  interface Props {
    calls: ToolCall[];
    conversation: Conversation;
    readonly: boolean;
  }

  let { calls, conversation, readonly }: Props = $props();

  let list = $state<HTMLElement>();

  // The pressed button goes with its question. The focus goes to the call, never to another call's Allow.
  function focusCall(id: string) {
    if (document.activeElement !== document.body) return;
    list?.querySelector<HTMLElement>(`[data-call="${id}"] summary`)?.focus({ preventScroll: true });
  }
</script>

<ul bind:this={list} aria-label={t('Tool calls')}>
  {#each calls as call (call.id)}
    <li data-call={call.id} data-call-status={call.status}>
      {#if call.status === 'pending' && !readonly}
        <Approval {call} {conversation} ondecided={focusCall} />
      {:else}
        <CallRow {call} />
      {/if}
    </li>
  {/each}
</ul>

<style>
  ul {
    display: flex;
    flex-direction: column;
    gap: 0.25rem;
    margin: 0.5rem 0;
    padding: 0;
    list-style: none;
  }
</style>
