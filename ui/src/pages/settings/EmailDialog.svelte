<!-- @component Lets an owner change their own email. -->
<script lang="ts">
  import type { RecordAuthResponse } from 'pocketbase';
  import Field from '../../components/Field.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import { pb } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { signInIfDone } from '../auth/signInIfDone';
  import EditDialog from './EditDialog.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const login = $state({ email: '', password: '' });
  const form = new Submission('email', 'password');

  async function save() {
    const request = { method: 'POST', body: login };
    const renewed = await pb
      .send<RecordAuthResponse>('/api/chat/account/email', request)
      .catch(signInIfDone(login));
    if (renewed) pb.authStore.save(renewed.token, renewed.record);
    toast(renewed?.meta?.superuser ? t('Email changed, for the database console too') : t('Email changed'));
  }
</script>

<EditDialog title={t('Change email')} {form} {save} {onclose}>
  <p class="muted">
    {t(
      'This signs you out on your other devices. The database console’s login changes too, if it has the same email and password.',
    )}
  </p>
  <Field
    label={t('New email')}
    type="email"
    bind:value={login.email}
    error={form.errors.email}
    hint={t('Only for signing in. Nothing is sent to it.')}
    autocomplete="username"
    required
  />
  <Field
    label={t('Your password')}
    type="password"
    bind:value={login.password}
    error={form.errors.password}
    autocomplete="current-password"
    required
  />
</EditDialog>
