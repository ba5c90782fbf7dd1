<!-- @component Makes an invite, and shows its link once. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { auth, pb, type Role } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { formatDate } from '../../../lib/time';
  import Address from '../../history/tools/Address.svelte';
  import Checklist from '../../settings/Checklist.svelte';
  import { invitesPath, type IssuedInvite, type NamedGroup } from './invites';
  import { roleOptions } from './roles';

  let { groups, onclose }: { groups: NamedGroup[]; onclose: () => void } = $props();

  const roles = $derived(roleOptions());
  const wanted = $state({ email: '', role: 'member' as Role, groups: [] as string[] });
  const form = new Submission('email', 'role');
  let issued = $state.raw<IssuedInvite>();

  async function create() {
    // A group that has been deleted meanwhile is no longer there to untick.
    const body = { ...wanted, groups: groups.map(({ id }) => id).filter((id) => wanted.groups.includes(id)) };
    issued = await pb.send<IssuedInvite>(invitesPath, { method: 'POST', body });
  }

  function inviteAnother() {
    wanted.email = '';
    issued = undefined;
  }
</script>

{#if issued}
  {const date = $derived(formatDate(issued.expiresAt))}
  <Dialog title={t('Your invite link')} {onclose}>
    <p class="muted">
      {issued.email
        ? t('Send it to {email}. It works once, until {date}, and is not shown again.', {
            email: issued.email,
            date,
          })
        : t('Whoever has it can make one account, until {date}. It is not shown again.', { date })}
    </p>
    <Address label={t('Invite link')} url={issued.url} />
    {#snippet actions()}
      <Button onclick={inviteAnother}>{t('Invite another')}</Button>
      <Button variant="primary" onclick={onclose}>{t('Done')}</Button>
    {/snippet}
  </Dialog>
{:else}
  <Dialog title={t('Invite someone')} {onclose} onsubmit={() => form.run(create)}>
    <Field
      label={t('Email')}
      type="email"
      bind:value={wanted.email}
      error={form.errors.email}
      hint={t('Optional. Without it, whoever has the link chooses. Nothing is sent to it.')}
      autocomplete="off"
    />
    <Select
      label={t('Role')}
      options={roles}
      bind:value={wanted.role}
      hint={roles.find(({ value }) => value === wanted.role)?.hint}
      error={form.errors.role}
      disabled={auth.user?.role !== 'owner'}
    />
    {#if groups.length}
      <Checklist legend={t('Groups')} options={groups} bind:chosen={wanted.groups} />
    {/if}
    <Alert message={form.failure} />
    {#snippet actions()}
      <Button onclick={onclose}>{t('Cancel')}</Button>
      <Button type="submit" variant="primary" busy={form.busy}>{t('Create link')}</Button>
    {/snippet}
  </Dialog>
{/if}
