<!-- @component Lets an owner change their own email. -->
<script lang="ts">
  import type { RecordAuthResponse } from 'pocketbase';
  import Field from '../../components/Field.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import { pb } from '../../lib/api';
  import { signInIfDone } from '../auth/signInIfDone';
  import EditDialog from './EditDialog.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const login = $state({ email: '', password: '' });
  const form = new Submission('email', 'password');

  async function save() {
    const request = { method: 'POST', body: login };
    const { token, record, meta } = await pb
      .send<RecordAuthResponse>('/api/chat/account/email', request)
      .catch(signInIfDone(login));
    pb.authStore.save(token, record);
    toast(meta?.superuser ? 'Email changed, for the database console too' : 'Email changed');
  }
</script>

<EditDialog title="Change email" {form} {save} {onclose}>
  <p class="muted">
    This signs you out on your other devices. The database console’s login changes too, if it has the same
    email and password.
  </p>
  <Field
    label="New email"
    type="email"
    bind:value={login.email}
    error={form.errors.email}
    hint="Only for signing in. Nothing is sent to it."
    autocomplete="username"
    required
  />
  <Field
    label="Your password"
    type="password"
    bind:value={login.password}
    error={form.errors.password}
    autocomplete="current-password"
    required
  />
</EditDialog>
