<!-- @component Lets a user show a bot which account there is theirs. It is absent while there is no bot. -->
<script lang="ts">
  import CopyButton from '../../chat/CopyButton.svelte';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast, toastError } from '../../components/toast.svelte';
  import { auth, pb } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { messengers, type Messenger } from '../../lib/messengers';
  import Section from './Section.svelte';
  import { BotWatch, type Status } from '../admin/bots/watch.svelte';

  let linking = $state.raw<{ bot: Status; code: string }>();
  const watch = new BotWatch(() => !!linking);

  // One at a time: a second code would void the one on screen.
  const request = new Submission();
  const run = (action: () => Promise<void>) => request.run(() => action().catch(toastError));

  const linked = (service: Messenger) =>
    watch.people.items?.find((person) => person.service === service && person.user === auth.user?.id);

  async function link(bot: Status) {
    const { code } = await pb.send<{ code: string }>('/api/chat/bots/code', { method: 'POST' });
    linking = { bot, code };
  }

  async function unlink(service: Messenger) {
    await pb.send(`/api/chat/bots/${service}/link`, { method: 'DELETE' });
    await watch.reload();
  }

  $effect(() => {
    if (!linking || !linked(linking.bot.service)) return;
    toast(t('{name} is linked', { name: messengers[linking.bot.service] }));
    linking = undefined;
  });
</script>

{#if watch.statuses.length && watch.people.items}
  <Section
    title={t('Messengers')}
    lead={t('Link an account to chat from there. Your direct chats then appear in your history.')}
  >
    <ul class="card stack">
      {#each watch.statuses as bot (bot.service)}
        {const name = $derived(messengers[bot.service])}
        {const person = $derived(linked(bot.service))}
        <li class="row">
          <div>
            <p>{name}</p>
            <p class="muted truncate">
              {person ? t('Linked as {name}', { name: person.name || person.externalId }) : t('Not linked')}
            </p>
          </div>
          {#if person}
            <Button
              small
              aria-label={t('Unlink {name}', { name })}
              onclick={() => run(() => unlink(bot.service))}
            >
              {t('Unlink')}
            </Button>
          {:else}
            <Button small aria-label={t('Link {name}', { name })} onclick={() => run(() => link(bot))}>
              {t('Link')}
            </Button>
          {/if}
        </li>
      {/each}
    </ul>
  </Section>
{/if}

{#if linking}
  {const { bot, code } = $derived(linking)}
  <Dialog title={t('Link {name}', { name: messengers[bot.service] })} onclose={() => (linking = undefined)}>
    <p>
      {t('Send this to {name} in a direct message. It works once, within ten minutes.', {
        name: bot.name || t('the bot'),
      })}
    </p>
    <p class="row command"><code>/link {code}</code><CopyButton text="/link {code}" /></p>
    {#if bot.state !== 'connected'}<p class="muted">
        {t('The bot is not connected at the moment. Tell an admin.')}
      </p>{/if}
    {#snippet actions()}
      <Button onclick={() => (linking = undefined)}>{t('Close')}</Button>
      {#if bot.link}
        <Button
          variant="primary"
          target="_blank"
          href={bot.service === 'telegram' ? `${bot.link}?start=${code}` : bot.link}
        >
          {t('Open {name}', { name: messengers[bot.service] })}
        </Button>
      {/if}
    {/snippet}
  </Dialog>
{/if}

<style>
  ul {
    margin: 0;
    list-style: none;
  }

  li > div,
  code {
    flex: 1;
    min-width: 0;
  }

  .command {
    padding-block: 0.5rem;
    padding-inline: 0.9rem 0.5rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
  }
</style>
