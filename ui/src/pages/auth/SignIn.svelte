<script lang="ts" module>
  let signedInAt = 0;
</script>

<script lang="ts">
  import type { AuthMethodsList, AuthProviderInfo } from 'pocketbase';
  import { onMount } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { errorMessage, pb, requestTimeout, statusOf } from '../../lib/api';
  import { loginHeader, loginRefusedAt } from '../../lib/api/client';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import GuestPage from './GuestPage.svelte';
  import { setupRequired } from './setupRequired';

  const users = pb.collection('users');
  const form = new Submission();
  let email = $state('');
  let password = $state('');
  let methods = $state.raw<AuthMethodsList>();

  const providers = $derived(methods?.oauth2.enabled ? methods.oauth2.providers : []);

  // A login that is refused moments after it was given cannot have reached the server.
  if (loginRefusedAt > signedInAt && loginRefusedAt - signedInAt < requestTimeout) {
    form.failure = t(
      'Your login did not reach the server. A proxy in front of Chatkeep must pass on the header {name}.',
      { name: loginHeader },
    );
  }

  async function prepare() {
    if (await setupRequired()) router.go('/setup', { replace: true });
    else methods = await users.listAuthMethods();
  }

  // If the server is away, the form is still there, and submitting it says so.
  onMount(() => void prepare().catch(() => {}));

  async function signIn() {
    signedInAt = Date.now();
    await users.authWithPassword(email, password).catch((error: unknown) => {
      throw statusOf(error) === 400 ? new Error(t('The email or the password is wrong.')) : error;
    });
  }

  // Not a submission: nothing reports that the provider's window was closed, so it would stay busy for ever.
  function signInWith({ name, displayName }: AuthProviderInfo) {
    form.failure = '';
    signedInAt = Date.now();
    users.authWithOAuth2({ provider: name }).catch((error: unknown) => {
      const cause = statusOf(error)
        ? t('An admin must first add an account with the same email.')
        : errorMessage(error);
      form.failure = t('Signing in with {name} failed. {cause}', { name: displayName, cause });
    });
  }
</script>

<GuestPage title={t('Sign in to Chatkeep')} lead={t('Your chats are where you left them.')}>
  <Alert message={form.failure} />
  {#if methods?.password.enabled !== false}
    <Form onsubmit={() => form.run(signIn)}>
      <Field label={t('Email')} type="email" bind:value={email} autocomplete="username" required autofocus />
      <Field
        label={t('Password')}
        type="password"
        bind:value={password}
        autocomplete="current-password"
        required
      />
      <Button type="submit" variant="primary" busy={form.busy}>{t('Sign in')}</Button>
    </Form>
    {#if providers.length}<p class="row muted">{t('or')}</p>{/if}
  {/if}
  {#each providers as provider (provider.name)}
    <Button onclick={() => signInWith(provider)}>
      {t('Continue with {name}', { name: provider.displayName })}
    </Button>
  {/each}
</GuestPage>

<style>
  p::before,
  p::after {
    flex: 1;
    border-top: 1px solid var(--border);
    content: '';
  }
</style>
