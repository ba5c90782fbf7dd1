<!-- @component The step of signing in that is due, with the methods that the server offers for it. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import { t } from '../../lib/i18n';
  import type { SignInFlow } from './signInFlow.svelte';

  let { flow }: { flow: SignInFlow } = $props();

  let password = $state('');
  let code = $state('');
  /** Set when the user has asked for a code in place of their password. */
  let prefersCode = $state(false);

  const form = $derived(flow.form);
  const asksPassword = $derived(flow.offers('password') && !(prefersCode && flow.offers('otp')));
  const providers = $derived(flow.offers('oauth2') ? (flow.methods?.oauth2.providers ?? []) : []);
  const hasForm = $derived(flow.offers('password') || flow.offers('otp'));

  async function mailCode() {
    code = '';
    await flow.mailCode();
  }

  function startOver() {
    flow.startOver();
    password = code = '';
    prefersCode = false;
  }

  const focus = (input: HTMLElement) => input.focus();
</script>

<Alert message={form.failure} />
{#if flow.first}<p role="status">{t('One more step: this account needs a second way of signing in.')}</p>{/if}

{#if flow.otpId}
  <Form onsubmit={() => form.run(() => flow.withCode(code))}>
    <Field
      label={t('Code|mailed')}
      bind:value={code}
      hint={flow.first
        ? t('It has been mailed to {email}.', { email: flow.email })
        : t('It has been mailed to {email}, if that has an account.', { email: flow.email })}
      autocomplete="one-time-code"
      inputmode="numeric"
      required
      {@attach focus}
    />
    <Button type="submit" variant="primary" busy={form.busy}>{t('Sign in')}</Button>
    <Button variant="ghost" disabled={form.busy} onclick={() => form.run(mailCode)}>
      {t('Mail a new code')}
    </Button>
  </Form>
{:else if hasForm}
  <Form onsubmit={() => form.run(asksPassword ? () => flow.withPassword(password) : mailCode)}>
    <Field
      label={t('Email')}
      type="email"
      bind:value={flow.email}
      autocomplete="username"
      required
      {@attach focus}
    />
    {#if asksPassword}
      <Field
        label={t('Password')}
        type="password"
        bind:value={password}
        autocomplete="current-password"
        required
      />
    {/if}
    <Button type="submit" variant="primary" busy={form.busy}>
      {asksPassword ? t('Sign in') : t('Mail me a code')}
    </Button>
    {#if flow.offers('password') && flow.offers('otp')}
      <Button variant="ghost" onclick={() => (prefersCode = !prefersCode)}>
        {prefersCode ? t('Use my password instead') : t('Use a mailed code instead')}
      </Button>
    {/if}
  </Form>
{/if}

{#if hasForm && providers.length}<p class="row muted or">{t('or')}</p>{/if}
{#each providers as provider (provider.name)}
  <Button onclick={() => flow.withProvider(provider)}>
    {t('Continue with {name}', { name: provider.displayName })}
  </Button>
{/each}
{#if flow.first || flow.otpId}<Button variant="ghost" onclick={startOver}>{t('Start over')}</Button>{/if}

<style>
  .or::before,
  .or::after {
    flex: 1;
    border-top: 1px solid var(--border);
    content: '';
  }
</style>
