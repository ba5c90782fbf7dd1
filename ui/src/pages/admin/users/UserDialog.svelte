<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import NewPassword from '../../../components/NewPassword.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toast } from '../../../components/toast.svelte';
  import { auth, type User } from '../../../lib/api';
  import { plural, t } from '../../../lib/i18n';
  import { store } from '../../../sync';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import { roleOptions } from './roles';

  let { users, user, onclose }: { users: Records<User>; user: Partial<User>; onclose: () => void } = $props();

  const roles = $derived(roleOptions());

  const { id, name = '', email = '', role = 'member', externalId = '' } = untrack(() => user);
  const isSelf = id === auth.user?.id;
  // With someone's email or external id, an admin could get at their chats.
  const isPrivate = $derived(!!id && !isSelf && store.adminsReadChats === false);
  const privateHint = $derived(t('It cannot be changed here, because admins cannot read chats.'));
  const edit = untrack(() => new RecordEdit(users, id, { name, email, role, externalId }));
  const fields = $derived(edit.fields);
  let password = $state('');
  const form = new Submission('name', 'email', 'password', 'role', 'externalId');

  // The admin vouches for the address. PocketBase voids an unverified user's password at their first OAuth2 sign-in.
  const login = $derived({ password, passwordConfirm: password, verified: true });

  async function save() {
    const saved = await edit.save((changes) => (id ? changes : { ...changes, ...login }));
    if (saved.claimedChats === undefined) return;
    toast(
      saved.claimedChats
        ? plural(saved.claimedChats, 'Linked {count} chat to {name}', 'Linked {count} chats to {name}', {
            name: saved.name || saved.email,
          })
        : t('No chats have been reported under {id} yet', { id: saved.externalId }),
    );
  }
</script>

<EditDialog title={id ? t('Edit user') : t('Add user')} {form} {save} {onclose}>
  <Field label={t('Name')} bind:value={fields.name} error={form.errors.name} autocomplete="off" />
  <Field
    label={t('Email')}
    type="email"
    bind:value={fields.email}
    error={form.errors.email}
    autocomplete="off"
    hint={isSelf ? t('You can change your own under Account.') : isPrivate ? privateHint : undefined}
    disabled={isSelf || isPrivate}
    required
  />
  {#if !id}<NewPassword label={t('Password')} bind:value={password} error={form.errors.password} />{/if}
  <Select
    label={t('Role')}
    options={roles}
    bind:value={fields.role}
    hint={roles.find(({ value }) => value === fields.role)?.hint}
    error={form.errors.role}
    disabled={isSelf || auth.user?.role !== 'owner'}
  />
  <Field
    label={t('External ID')}
    bind:value={fields.externalId}
    error={form.errors.externalId}
    hint={isPrivate && externalId
      ? privateHint
      : t('Optional. Chats that outside agents report under this ID belong to this user.')}
    disabled={isPrivate && !!externalId}
  />
</EditDialog>
