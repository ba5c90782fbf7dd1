<!-- @component The invites that nobody has used yet. -->
<script lang="ts">
  import { confirm } from '../../../components/confirm.svelte';
  import { toast, toastError } from '../../../components/toast.svelte';
  import { auth, pb, statusOf, type User } from '../../../lib/api';
  import { formatList, t } from '../../../lib/i18n';
  import { formatDate, now, parseDate } from '../../../lib/time';
  import type { Query } from '../../../sync/query.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import type { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import { invitesPath, type Invite, type NamedGroup } from './invites';
  import { roleBadge } from './roles';

  interface Props {
    list: Query<{ items: Invite[] }>;
    users: Records<User>;
    groups: NamedGroup[];
  }

  let { list, users, groups }: Props = $props();

  const invites = $derived({ items: list.data?.items, failure: list.error, reload: list.reload });

  async function revoke({ id }: Invite) {
    const question = { title: t('Revoke this invite?'), message: t('Its link stops working at once.') };
    if (!(await confirm({ ...question, action: t('Revoke'), danger: true }))) return;
    await pb.send(`${invitesPath}/${id}`, { method: 'DELETE' }).catch((error: unknown) => {
      // Silence would let the admin believe that nobody has got in with it.
      if (statusOf(error) === 404)
        toast(t('This invite had already been used or revoked. Check the list of users.'));
      else toastError(error);
    });
    await list.reload();
  }

  function describe(invite: Invite): Row {
    const date = formatDate(invite.expiresAt);
    const hasExpired = parseDate(invite.expiresAt).getTime() <= now();
    const inviter = users.find(invite.inviter);
    const detail = [
      hasExpired ? t('Expired {date}', { date }) : t('Expires {date}', { date }),
      formatList(groups.filter(({ id }) => invite.groups.includes(id)).map(({ name }) => name)),
      inviter && t('Invited by {name}', { name: inviter.name || inviter.email }),
    ];
    const mayRevoke = auth.user?.role === 'owner' || invite.role === 'member';
    return {
      title: invite.email || t('Anyone with the link'),
      badge: roleBadge(invite.role),
      detail: detail.filter(Boolean).join(' · '),
      faulty: hasExpired,
      whole: true,
      action: mayRevoke ? { label: t('Revoke'), run: () => revoke(invite) } : undefined,
    };
  }
</script>

{#if invites.items?.length || invites.failure}
  <Section title={t('Invites')} lead={t('These links have not been used yet.')}>
    <RecordList records={invites} {describe} />
  </Section>
{/if}
