<script lang="ts">
  import NewPassword from '../../components/NewPassword.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import type { User } from '../../lib/api';
  import EditDialog from './EditDialog.svelte';
  import type { Records } from './records.svelte';

  let { users, user, onclose }: { users: Records<User>; user: User; onclose: () => void } = $props();

  let password = $state('');
  const form = new Submission('password');

  async function save() {
    await users.update(user.id, { password, passwordConfirm: password });
    toast('Password changed');
  }
</script>

<EditDialog title="Reset password" {form} {save} {onclose}>
  <p class="muted">
    This signs {user.name || user.email} out everywhere, revokes their API keys and feeds, and unlinks their Telegram
    and Slack accounts.
  </p>
  <NewPassword label="New password" bind:value={password} error={form.errors.password} />
</EditDialog>
