<!-- @component One messenger's bot: how it is doing, and who may use it. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Menu from '../../../components/Menu.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { formatDateTime, t } from '../../../lib/i18n';
  import { messengers, type Messenger } from '../../../lib/messengers';
  import { parseDate } from '../../../lib/time';
  import type { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import BotDialog from './BotDialog.svelte';
  import People from './People.svelte';
  import { lacksAgent, type Bot, type BotWatch } from './watch.svelte';

  let { service, bots, watch }: { service: Messenger; bots: Records<Bot>; watch: BotWatch } = $props();

  const states = $derived({
    connecting: t('Connecting'),
    connected: t('Connected'),
    failing: t('Not connected'),
    paused: t('Paused'),
  });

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
    {
      label: paused ? t('Resume') : t('Pause'),
      run: () => bots.update(id, { paused: !paused }).catch(toastError),
    },
    {
      label: t('Delete'),
      danger: true,
      run: () =>
        bots.delete(
          id,
          t('the {messenger} bot', { messenger: title }),
          t('It stops answering. Its chats and its list of people stay.'),
        ),
    },
  ];
</script>

<Section
  {title}
  lead={t('A bot that answers in direct chats, and in groups when mentioned. It needs no public address.')}
>
  <div class="card stack">
    <div class="row">
      {#if bot}
        <p class="row status" role="status">
          <span class="dot {phase}"></span>
          <strong>{states[phase]}</strong>
          {#if status?.name}<a class="truncate" href={status.link} target="_blank">{status.name}</a>{/if}
        </p>
        <Menu small label={t('More for the {messenger} bot', { messenger: title })} items={actions(bot)} />
        <Button
          small
          aria-label={t('Edit the {messenger} bot', { messenger: title })}
          onclick={() => (editing = true)}
        >
          {t('Edit')}
        </Button>
      {:else}
        <p class="muted status">{t('Not set up.')}</p>
        <Button small onclick={() => (editing = true)}>
          {t('Set up {messenger}', { messenger: title })}
        </Button>
      {/if}
    </div>
    {#if bot && lacksAgent(bot)}
      <Alert message={t('Its agent was deleted or has lost its provider. Edit the bot to choose another.')} />
    {/if}
    {#if bot && status?.error}
      <Alert message={t('Cause: {reason}', { reason: status.error })} />
      <p class="muted">
        {t('It tries again at {time}.', {
          time: formatDateTime(parseDate(status.retryAt), { timeStyle: 'medium' }),
        })}
      </p>
    {/if}
    {#if bot && status?.missingScopes}
      {const scopes = $derived(status.missingScopes.join(', '))}
      <Alert
        message={t(
          'The Slack app lacks these scopes: {scopes}. Add them under OAuth & Permissions, and reinstall it.',
          { scopes },
        )}
      />
    {/if}
    {#if bot && status?.deliveryError}<Alert
        message={t('A reply did not get through: {reason}', { reason: status.deliveryError })}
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
