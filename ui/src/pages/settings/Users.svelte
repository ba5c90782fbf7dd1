<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../components/Button.svelte';
  import { auth, type User } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import PasswordDialog from './PasswordDialog.svelte';
  import RecordList, { type Row } from './RecordList.svelte';
  import { Records } from './records.svelte';
  import Section from './Section.svelte';
  import UserDialog from './UserDialog.svelte';

  const users = new Records<User>('users');

  let editing = $state.raw<Partial<User>>();
  let resetting = $state.raw<User>();

  function describe(user: User): Row {
    const title = user.name || user.email || t('Unnamed');
    const isSelf = user.id === auth.user?.id;
    const row = {
      title,
      detail: [user.name && user.email, user.externalId, isSelf && t('You')].filter(Boolean).join(' · '),
      badge: { owner: t('Owner'), admin: t('Admin'), member: undefined }[user.role],
    };
    if (auth.user?.role !== 'owner' && user.role !== 'member') return row;

    const remove = () =>
      users.delete(user.id, title, t('Their chats and workspaces are deleted too, for good.'));
    const more = [
      { label: t('Reset password'), run: () => (resetting = user) },
      { label: t('Delete'), danger: true, run: remove },
    ];
    return { ...row, edit: () => (editing = user), more: isSelf ? [] : more };
  }
</script>

<Section
  title={t('Users')}
  lead={t('Nobody can sign up. Add people here and tell them their password: no email is sent.')}
>
  {#snippet action()}<Button icon={Plus} onclick={() => (editing = {})}>{t('Add user')}</Button>{/snippet}
  <RecordList records={users} {describe} />
</Section>

{#if editing}<UserDialog {users} user={editing} onclose={() => (editing = undefined)} />{/if}
{#if resetting}<PasswordDialog {users} user={resetting} onclose={() => (resetting = undefined)} />{/if}
