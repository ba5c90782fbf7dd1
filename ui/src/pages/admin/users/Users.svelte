<script lang="ts">
  import Link from '@lucide/svelte/icons/link';
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { confirm } from '../../../components/confirm.svelte';
  import type { MenuItem } from '../../../components/Menu.svelte';
  import { toast, toastError } from '../../../components/toast.svelte';
  import { auth, type User } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { store } from '../../../sync';
  import { useQuery, useRecords } from '../../../sync/query.svelte';
  import { exportPerson } from '../../history/tools/download';
  import PasswordDialog from './PasswordDialog.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import UserDialog from './UserDialog.svelte';
  import DeleteDialog from './DeleteDialog.svelte';
  import InviteDialog from './InviteDialog.svelte';
  import { invitesPath, type Invite, type NamedGroup } from './invites';
  import Invites from './Invites.svelte';
  import { roleBadge } from './roles';

  const users = new Records<User>('users');
  const groups = useRecords<NamedGroup>('groups', () => 'mine');
  const invites = useQuery<{ items: Invite[] }>(
    () => invitesPath,
    () => 'mine',
  );

  let editing = $state.raw<Partial<User>>();
  let resetting = $state.raw<User>();
  let deleting = $state.raw<User>();
  let inviting = $state(false);

  const nameOf = (user: User) => user.name || user.email || t('Unnamed');

  async function suspend(user: User) {
    const name = nameOf(user);
    const message = t(
      'They are signed out everywhere, and their replies stop. Their API keys, feeds, share links and messengers stop working until you restore them. Nothing is deleted but their unused invites.',
    );
    if (
      !(await confirm({ title: t('Suspend {name}?', { name }), message, action: t('Suspend'), danger: true }))
    )
      return;
    await users.update(user.id, { suspended: true });
    toast(t('{name} is suspended', { name }));
  }

  async function restore(user: User) {
    await users.update(user.id, { suspended: false });
    toast(t('{name} can sign in again', { name: nameOf(user) }));
  }

  function menuOf(user: User): MenuItem[] {
    const readsChats = [
      { label: t('Reset password'), run: () => (resetting = user) },
      { label: t('Export chats'), run: () => exportPerson(user.id).catch(toastError) },
    ];
    return [
      ...(store.adminsReadChats === false ? [] : readsChats),
      user.suspended
        ? { label: t('Restore'), run: () => restore(user).catch(toastError) }
        : { label: t('Suspend'), run: () => suspend(user).catch(toastError) },
      { label: t('Delete'), danger: true, divided: true, run: () => (deleting = user) },
    ];
  }

  function describe(user: User): Row {
    const isSelf = user.id === auth.user?.id;
    const detail = [
      user.suspended && t('Suspended'),
      user.name && user.email,
      user.externalId,
      isSelf && t('You'),
    ];
    const row = {
      title: nameOf(user),
      detail: detail.filter(Boolean).join(' · '),
      faulty: user.suspended,
      badge: roleBadge(user.role),
    };
    if (auth.user?.role !== 'owner' && user.role !== 'member') return row;
    return { ...row, edit: () => (editing = user), more: isSelf ? [] : menuOf(user) };
  }

  // A request that got no answer may have made an invite all the same.
  function closeInvite() {
    inviting = false;
    invites.reload();
  }
</script>

<Section title={t('Users')} lead={t('Invite people with a link, or add them and tell them their password.')}>
  {#snippet action()}
    <Button icon={Link} onclick={() => (inviting = true)}>{t('Invite')}</Button>
    <Button icon={Plus} onclick={() => (editing = {})}>{t('Add user')}</Button>
  {/snippet}
  <RecordList records={users} {describe} />
</Section>

<Invites list={invites} {users} groups={groups.data ?? []} />

{#if inviting}<InviteDialog groups={groups.data ?? []} onclose={closeInvite} />{/if}
{#if editing}<UserDialog {users} user={editing} onclose={() => (editing = undefined)} />{/if}
{#if resetting}<PasswordDialog {users} user={resetting} onclose={() => (resetting = undefined)} />{/if}
{#if deleting}<DeleteDialog {users} user={deleting} onclose={() => (deleting = undefined)} />{/if}
