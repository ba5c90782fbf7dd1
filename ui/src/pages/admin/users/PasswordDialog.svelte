<script lang="ts">
  import NewPassword from '../../../components/NewPassword.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toast } from '../../../components/toast.svelte';
  import type { User } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import EditDialog from '../../settings/EditDialog.svelte';
  import type { Records } from '../../settings/records.svelte';

  let { users, user, onclose }: { users: Records<User>; user: User; onclose: () => void } = $props();

  let password = $state('');
  const form = new Submission('password');

  async function save() {
    await users.update(user.id, { password, passwordConfirm: password });
    toast(t('Password changed'));
  }
</script>

<EditDialog title={t('Reset password')} {form} {save} {onclose}>
  <p class="muted">
    {t(
      'This signs {name} out everywhere, revokes their API keys and feeds, and unlinks their Telegram and Slack accounts.',
      { name: user.name || user.email },
    )}
  </p>
  <NewPassword label={t('New password')} bind:value={password} error={form.errors.password} />
</EditDialog>
