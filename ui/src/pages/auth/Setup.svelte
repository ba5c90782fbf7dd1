<script lang="ts">
  import { onMount } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import NewPassword from '../../components/NewPassword.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toastError } from '../../components/toast.svelte';
  import { pb } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import type { RecordAuthResponse } from 'pocketbase';
  import GuestPage from './GuestPage.svelte';
  import { setupRequired } from './setupRequired';
  import { signInIfDone } from './signInIfDone';

  // A fragment is never sent with a request, so the token stays out of proxies' logs.
  const readToken = () => location.hash.slice(1);
  let token = $state(readToken());

  const owner = $state({ name: '', email: '', password: '' });
  const form = new Submission('name', 'email', 'password');

  onMount(() => {
    setupRequired().then((required) => required || router.go('/signin', { replace: true }), toastError);
  });

  async function create() {
    const body = { token, ...owner };
    const login = await pb
      .send<RecordAuthResponse>('/api/chat/setup', { method: 'POST', body })
      .catch(signInIfDone(owner));
    if (login) pb.authStore.save(login.token, login.record);
  }
</script>

<svelte:window onhashchange={() => (token = readToken())} />

{#if token}
  <GuestPage
    title={t('Welcome to Chatkeep')}
    lead={t('Create the owner’s account. You can add other people later.')}
  >
    <Form onsubmit={() => form.run(create)}>
      <Field
        label={t('Name')}
        bind:value={owner.name}
        error={form.errors.name}
        autocomplete="name"
        autofocus
      />
      <Field
        label={t('Email')}
        type="email"
        bind:value={owner.email}
        error={form.errors.email}
        hint={t('Only for signing in. Nothing is sent to it.')}
        autocomplete="username"
        required
      />
      <NewPassword label={t('Password')} bind:value={owner.password} error={form.errors.password} />
      <Alert message={form.failure} />
      <Button type="submit" variant="primary" busy={form.busy}>{t('Create account')}</Button>
    </Form>
  </GuestPage>
{:else}
  <GuestPage title={t('Welcome to Chatkeep')} lead={t('This server has no owner yet.')}>
    <p class="muted">
      {t(
        'Open the set-up link that Chatkeep printed when it started. It is in the terminal, or in the log of the container or service. Only someone who has that link can claim this server.',
      )}
    </p>
  </GuestPage>
{/if}
