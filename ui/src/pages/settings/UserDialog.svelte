<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../components/Field.svelte';
  import NewPassword from '../../components/NewPassword.svelte';
  import Select from '../../components/Select.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import { auth, type User } from '../../lib/api';
  import { counted } from '../history/tools/words';
  import EditDialog from './EditDialog.svelte';
  import { RecordEdit } from './recordEdit.svelte';
  import type { Records } from './records.svelte';

  let { users, user, onclose }: { users: Records<User>; user: Partial<User>; onclose: () => void } = $props();

  const roles = [
    { value: 'member', label: 'Member', hint: 'Sees only their own chats.' },
    { value: 'admin', label: 'Admin', hint: 'Reads every chat, and manages models and members.' },
    { value: 'owner', label: 'Owner', hint: 'An admin who also manages admins and owners.' },
  ] as const;

  const { id, name = '', email = '', role = 'member', externalId = '' } = untrack(() => user);
  const isSelf = id === auth.user?.id;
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
        ? `Linked ${counted(saved.claimedChats, 'chat')} to ${saved.name || saved.email}`
        : `No chats have been reported under ${saved.externalId} yet`,
    );
  }
</script>

<EditDialog title={id ? 'Edit user' : 'Add user'} {form} {save} {onclose}>
  <Field label="Name" bind:value={fields.name} error={form.errors.name} autocomplete="off" />
  <Field
    label="Email"
    type="email"
    bind:value={fields.email}
    error={form.errors.email}
    autocomplete="off"
    hint={isSelf ? 'You can change your own under Account.' : undefined}
    disabled={isSelf}
    required
  />
  {#if !id}<NewPassword label="Password" bind:value={password} error={form.errors.password} />{/if}
  <Select
    label="Role"
    options={roles}
    bind:value={fields.role}
    hint={roles.find(({ value }) => value === fields.role)?.hint}
    error={form.errors.role}
    disabled={isSelf || auth.user?.role !== 'owner'}
  />
  <Field
    label="External ID"
    bind:value={fields.externalId}
    error={form.errors.externalId}
    hint="Optional. Chats that outside agents report under this ID belong to this user."
  />
</EditDialog>
