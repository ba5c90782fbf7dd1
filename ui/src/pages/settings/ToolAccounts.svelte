<!-- @component Connects a user to the tool servers that act in their name. It is absent while there is none. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import Button from '../../components/Button.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast, toastError } from '../../components/toast.svelte';
  import { pb, slowRequest } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { useQuery } from '../../sync/query.svelte';
  import Section from './Section.svelte';
  import { signIn } from '../admin/tools/signIn';
  import type { ToolAccount } from '../admin/tools/types';

  const path = '/api/chat/tool-accounts';
  const accounts = useQuery<{ items: ToolAccount[] }>(() => path);

  const request = new Submission();
  const run = (action: () => Promise<void>) => request.run(() => action().catch(toastError));

  async function disconnect({ server }: ToolAccount) {
    await pb.send(`${path}/${server}`, { method: 'DELETE' });
    await accounts.reload();
  }

  /** A sign-in comes back to this page, with its outcome in the address. */
  async function finishSignIn() {
    const { state, code, iss, error } = Object.fromEntries(router.query);
    if (!state) return;
    router.go('/settings/account', { replace: true });
    if (error || !code) {
      toast(error === 'access_denied' ? t('The sign-in was declined') : t('The sign-in failed'), {
        error: true,
      });
      return;
    }
    const options = { method: 'POST', body: { state, code, iss }, ...slowRequest() };
    const { name } = await pb.send<ToolAccount>(`${path}/callback`, options);
    toast(t('{name} is connected', { name }));
    await accounts.reload();
  }

  onMount(() => void run(finishSignIn));
</script>

{#if accounts.data?.items.length}
  <Section
    title={t('Connected tools')}
    lead={t('Connect an account to let agents use these tools in your name.')}
  >
    <ul class="card stack">
      {#each accounts.data.items as account (account.server)}
        {const { server, name, connected } = $derived(account)}
        {const verb = $derived(connected ? t('Reconnect') : t('Connect'))}
        <li class="row">
          <div>
            <p class="truncate">{name}</p>
            <p class="muted">{connected ? t('Connected') : t('Not connected')}</p>
          </div>
          <Button small aria-label="{verb} {name}" onclick={() => run(() => signIn(server))}>{verb}</Button>
          {#if connected}
            <Button
              small
              aria-label={t('Disconnect {name}', { name })}
              onclick={() => run(() => disconnect(account))}
            >
              {t('Disconnect')}
            </Button>
          {/if}
        </li>
      {/each}
    </ul>
  </Section>
{/if}

<style>
  ul {
    margin: 0;
    list-style: none;
  }

  li > div {
    flex: 1;
    min-width: 0;
  }
</style>
