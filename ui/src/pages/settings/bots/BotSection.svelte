<!-- @component One messenger's bot: how it is doing, and who may use it. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Menu from '../../../components/Menu.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { messengers, type Messenger } from '../../../lib/messengers';
  import { parseDate } from '../../../lib/time';
  import type { Records } from '../records.svelte';
  import Section from '../Section.svelte';
  import BotDialog from './BotDialog.svelte';
  import People from './People.svelte';
  import { lacksAgent, type Bot, type BotWatch } from './watch.svelte';

  let { service, bots, watch }: { service: Messenger; bots: Records<Bot>; watch: BotWatch } = $props();

  const states = {
    connecting: 'Connecting',
    connected: 'Connected',
    failing: 'Not connected',
    paused: 'Paused',
  };

  const title = $derived(messengers[service]);
  const bot = $derived(bots.items?.find((candidate) => candidate.service === service));
  const status = $derived(watch.statuses.find((candidate) => candidate.service === service));
  const phase = $derived(bot?.paused ? 'paused' : (status?.state ?? 'connecting'));

  let editing = $state(false);

  // The status on screen may be that of the former token.
  function closeDialog() {
    editing = false;
    void watch.reload();
  }

  const actions = ({ id, paused }: Bot) => [
    { label: paused ? 'Resume' : 'Pause', run: () => bots.update(id, { paused: !paused }).catch(toastError) },
    {
      label: 'Delete',
      danger: true,
      run: () =>
        bots.delete(id, `the ${title} bot`, 'It stops answering. Its chats and its list of people stay.'),
    },
  ];
</script>

<Section
  {title}
  lead="A bot that answers in direct chats, and in groups when mentioned. It needs no public address."
>
  <div class="card stack">
    <div class="row">
      {#if bot}
        <p class="row status" role="status">
          <span class="dot {phase}"></span>
          <strong>{states[phase]}</strong>
          {#if status?.name}<a class="truncate" href={status.link} target="_blank">{status.name}</a>{/if}
        </p>
        <Menu small label="More for the {title} bot" items={actions(bot)} />
        <Button small aria-label="Edit the {title} bot" onclick={() => (editing = true)}>Edit</Button>
      {:else}
        <p class="muted status">Not set up.</p>
        <Button small onclick={() => (editing = true)}>Set up {title}</Button>
      {/if}
    </div>
    {#if bot && lacksAgent(bot)}
      <Alert message="Its agent was deleted or has lost its provider. Edit the bot to choose another." />
    {/if}
    {#if bot && status?.error}
      <Alert message="Cause: {status.error}" />
      <p class="muted">It tries again at {parseDate(status.retryAt).toLocaleTimeString()}.</p>
    {/if}
    {#if bot && status?.missingScopes}
      {const scopes = $derived(status.missingScopes.join(', '))}
      <Alert
        message="The Slack app lacks these scopes: {scopes}. Add them under OAuth & Permissions, and reinstall it."
      />
    {/if}
    {#if bot && status?.deliveryError}<Alert
        message="A reply did not get through: {status.deliveryError}"
      />{/if}
  </div>
  {#if bot}<People {service} people={watch.people} />{/if}
</Section>

{#if editing}<BotDialog {service} {bots} {bot} onclose={closeDialog} />{/if}

<style>
  .card {
    gap: 0.5rem;
    padding: 0.75rem 1rem;
  }

  .status {
    flex: 1;
    min-width: 0;
  }

  strong,
  a {
    font-size: 0.9375rem;
  }

  strong {
    font-weight: 500;
    white-space: nowrap;
  }

  .dot {
    flex: none;
    width: 0.5rem;
    height: 0.5rem;
    border-radius: 50%;
    background: var(--text-muted);
  }

  .connected {
    background: var(--accent);
  }

  .failing {
    background: var(--danger);
  }
</style>
