<!-- @component Asks whether a pending call may run. -->
<script lang="ts">
  import Wrench from '@lucide/svelte/icons/wrench';
  import { tick } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import { Submission } from '../../components/submission.svelte';
  import type { ToolCall } from '../../lib/api';
  import { fromServer, t } from '../../lib/i18n';
  import Sentence from '../../lib/i18n/Sentence.svelte';
  import type { Conversation } from '../../sync/conversation.svelte';
  import Arguments from './Arguments.svelte';
  import { decide, type Decision } from './decide';

  interface Props {
    call: ToolCall;
    conversation: Conversation;
    ondecided: (id: string) => void;
  }

  let { call, conversation, ondecided }: Props = $props();

  const id = $props.id();
  const request = new Submission();
  let form: HTMLFormElement;
  let denying = $state(false);
  let reason = $state('');

  async function answer(decision: Decision) {
    // This component is gone by the time that the answer is in.
    const [asked, done] = [call, ondecided];
    await request.run(() => decide(conversation, asked, decision));
    await tick();
    done(asked.id);
  }

  async function setDenying(on: boolean) {
    denying = on;
    await tick();
    form.querySelector<HTMLElement>(on ? 'input' : '[data-deny]')?.focus();
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    answer({ approve: false, reason: reason.trim() });
  }
</script>

<form bind:this={form} class="card" aria-labelledby={id} {onsubmit}>
  <p {id} class="row">
    <Wrench size={16} color="var(--warning)" />
    <span>
      <Sentence text={t('Allow <tool/> ({server}) to run?')} values={{ server: call.server }}>
        {#snippet tool()}<strong><bdi>{call.name}</bdi></strong>{/snippet}
      </Sentence>
    </span>
  </p>
  <Arguments value={call.argumentsText || call.arguments} />
  {#if call.warning}<p class="warning" role="note">{fromServer(call.warning)}</p>{/if}
  <Alert message={request.failure} />
  {#if denying}
    <Field
      label={t('Reason (optional)')}
      hint={t('The model is told it.')}
      bind:value={reason}
      maxlength={2000}
    />
    <div class="row">
      <Button small variant="danger" type="submit" aria-disabled={request.busy}>{t('Deny')}</Button>
      <Button small variant="ghost" onclick={() => setDenying(false)}>{t('Back')}</Button>
    </div>
  {:else}
    <div class="row">
      <Button small variant="primary" aria-disabled={request.busy} onclick={() => answer({ approve: true })}>
        {t('Allow')}
      </Button>
      <Button small aria-disabled={request.busy} onclick={() => answer({ approve: true, remember: true })}>
        {t('Allow in this chat')}
      </Button>
      <Button small data-deny aria-disabled={request.busy} onclick={() => setDenying(true)}>
        {t('Deny')}
      </Button>
    </div>
  {/if}
</form>

<style>
  form {
    display: flex;
    flex-direction: column;
    gap: 0.7rem;
    margin-block: 0.2rem;
    padding: 0.85rem 0.9rem;
    border-color: var(--border-strong);
    font-size: var(--text-sm);
  }

  .warning {
    padding: 0.5rem 0.75rem;
    border-radius: var(--radius-sm);
    background: var(--warning-soft);
  }

  strong {
    font-weight: 600;
  }

  div {
    flex-wrap: wrap;
  }
</style>
