<!-- @component Where an invite's link leads: it makes the account, and then signs in to it. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import NewPassword from '../../components/NewPassword.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { errorMessage, pb, statusOf } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import GuestPage from './GuestPage.svelte';
  import { SignInFlow } from './signInFlow.svelte';
  import SignInForm from './SignInForm.svelte';
  import { signInIfDone } from './signInIfDone';

  interface Offer {
    /** Empty if it is the newcomer's to choose. */
    email: string;
    needsPassword: boolean;
  }

  const flow = new SignInFlow();
  const form = new Submission('name', 'email', 'password');
  const account = $state({ name: '', email: '', password: '' });
  let token = '';
  let offer = $state.raw<Offer>();
  let refusal = $state.raw<{ message: string; isFinal: boolean }>();
  let joined = $state(false);

  const post = <T,>(action: string, body: object) =>
    pb.send<T>(`/api/chat/invites/${action}`, { method: 'POST', body: { ...body, token } });

  async function check() {
    token = location.hash.slice(1);
    offer = refusal = undefined;
    joined = false;
    try {
      offer = await post<Offer>('check', {});
      account.email = offer.email;
      await flow.loadMethods();
    } catch (error) {
      refusal = { message: errorMessage(error), isFinal: statusOf(error) === 403 };
    }
  }

  onMount(() => void check());

  async function join() {
    await post('accept', account).catch(signInIfDone(account));
    flow.email = account.email.trim();
    if (offer?.needsPassword && !pb.authStore.isValid) {
      await flow.form.run(() => flow.withPassword(account.password));
    }
    joined = true;
  }
</script>

<svelte:window onhashchange={check} />

{#if joined || flow.first}
  <GuestPage title={t('Your account is ready')} lead={t('Sign in to start.')}>
    <SignInForm {flow} />
  </GuestPage>
{:else if offer}
  <GuestPage title={t('Join Chatkeep')} lead={t('You have been invited. Create your account.')}>
    <Form onsubmit={() => form.run(join)}>
      <Field
        label={t('Name')}
        bind:value={account.name}
        error={form.errors.name}
        autocomplete="name"
        autofocus
      />
      <Field
        label={t('Email')}
        type="email"
        bind:value={account.email}
        error={form.errors.email}
        autocomplete="username"
        readonly={!!offer.email}
        required
      />
      {#if offer.needsPassword}
        <NewPassword label={t('Password')} bind:value={account.password} error={form.errors.password} />
      {/if}
      <Alert message={form.failure} />
      <Button type="submit" variant="primary" busy={form.busy}>{t('Create account')}</Button>
    </Form>
  </GuestPage>
{:else if refusal}
  <GuestPage title={t('Join Chatkeep')} lead={t('An invite makes one account, within seven days.')}>
    <Alert message={refusal.message} />
    {#if refusal.isFinal}
      <Button href="/signin">{t('I have an account')}</Button>
    {:else}
      <Button onclick={check}>{t('Try again')}</Button>
    {/if}
  </GuestPage>
{/if}
