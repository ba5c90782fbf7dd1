<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import NewPassword from '../../components/NewPassword.svelte';
  import Select from '../../components/Select.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import { auth, pb } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import Sentence from '../../lib/i18n/Sentence.svelte';
  import { theme } from '../../lib/theme.svelte';
  import NotificationSettings from '../../notify/NotificationSettings.svelte';
  import { signInAnew, signInIfDone } from '../auth/signInIfDone';
  import ExportAll from '../history/tools/ExportAll.svelte';
  import LinkedAccounts from './LinkedAccounts.svelte';
  import EmailDialog from './EmailDialog.svelte';
  import Keys from './keys/Keys.svelte';
  import LanguageChoice from './LanguageChoice.svelte';
  import Privacy from './Privacy.svelte';
  import Section from './Section.svelte';
  import SignOutEverywhere from './SignOutEverywhere.svelte';
  import ToolAccounts from './ToolAccounts.svelte';

  const themes = $derived([
    { value: 'system', label: t('Match the system') },
    { value: 'light', label: t('Light') },
    { value: 'dark', label: t('Dark') },
  ] as const);

  const users = pb.collection('users');
  const id = auth.user?.id ?? '';
  const email = $derived(auth.user?.email ?? '');
  const isOwner = $derived(auth.user?.role === 'owner');
  let changingEmail = $state(false);

  const savedName = $derived(auth.user?.name ?? '');
  let name = $derived(savedName);
  const profile = new Submission('name');

  async function saveProfile() {
    ({ name } = await users.update(id, name === savedName ? {} : { name }));
    toast(t('Profile saved'));
  }

  let oldPassword = $state('');
  let password = $state('');
  const login = new Submission('oldPassword', 'password');

  async function changePassword() {
    const wanted = { email, password };
    // The change ends every login, this one included.
    await users
      .update(id, { oldPassword, password, passwordConfirm: password })
      .then(() => signInAnew(wanted), signInIfDone(wanted));
    oldPassword = password = '';
    toast(t('Password changed'));
  }
</script>

<Section title={t('Profile')} lead={t('Signed in as {email}.', { email })}>
  {#snippet action()}
    {#if isOwner}<Button onclick={() => (changingEmail = true)}>{t('Change email')}</Button>{/if}
  {/snippet}
  <div class="card">
    <Form onsubmit={() => profile.run(saveProfile)}>
      <Field label={t('Name')} bind:value={name} error={profile.errors.name} autocomplete="name" />
      <Alert message={profile.failure} />
      <div><Button type="submit" busy={profile.busy}>{t('Save profile')}</Button></div>
    </Form>
  </div>
</Section>

<Privacy />

<LanguageChoice />

<Section title={t('Appearance')} lead={t('For this browser only.')}>
  <div class="card"><Select label={t('Theme')} options={themes} bind:value={theme.value} /></div>
</Section>

<NotificationSettings />

<LinkedAccounts />

<ToolAccounts />

<Keys />

<Section
  title={t('Password')}
  lead={t(
    'Changing it signs you out on your other devices, revokes your API keys and feeds, and unlinks your Telegram and Slack accounts.',
  )}
>
  <div class="card">
    <Form onsubmit={() => login.run(changePassword)}>
      <input hidden autocomplete="username" value={email} />
      <Field
        label={t('Current password')}
        type="password"
        bind:value={oldPassword}
        error={login.errors.oldPassword}
        autocomplete="current-password"
        required
      />
      <NewPassword label={t('New password')} bind:value={password} error={login.errors.password} />
      {#if isOwner}
        <p class="muted">
          <Sentence
            text={t('The <link>database console</link> has a login of its own, which does not change.')}
          >
            {#snippet link(words: string)}<a href={withBase('/_/')} target="_blank">{words}</a>{/snippet}
          </Sentence>
        </p>
      {/if}
      <Alert message={login.failure} />
      <div><Button type="submit" busy={login.busy}>{t('Change password')}</Button></div>
    </Form>
  </div>
</Section>

<SignOutEverywhere />

<Section
  title={t('Your data')}
  lead={t('One zip of all your chats and their files, which any Chatkeep can import.')}
>
  <div><ExportAll /></div>
</Section>

{#if changingEmail}<EmailDialog onclose={() => (changingEmail = false)} />{/if}
