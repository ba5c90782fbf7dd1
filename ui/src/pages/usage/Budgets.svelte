<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../components/Button.svelte';
  import type { BudgetStatus, Group, User } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { useQuery, useRecords } from '../../sync/query.svelte';
  import RecordList, { type Row } from '../settings/RecordList.svelte';
  import { Records } from '../settings/records.svelte';
  import Section from '../settings/Section.svelte';
  import BudgetDialog from './BudgetDialog.svelte';
  import BudgetUse from './BudgetUse.svelte';
  import { describeLimit, nameOf, type Budget, type KeyName } from './usage';

  const budgets = new Records<Budget>('budgets');
  const users = useRecords<User>('users', () => 'mine');
  const groups = useRecords<Group>('groups', () => 'mine');
  const keys = useQuery<{ items: KeyName[] }>(
    () => '/api/chat/budgets/keys',
    () => 'mine',
  );
  const statuses = useQuery<{ items: BudgetStatus[] }>(
    () => '/api/chat/budgets?scope=all',
    () => 'mine',
  );

  let edited = $state.raw<Partial<Budget>>();

  const people = $derived(new Map(users.data?.map(({ id, name, email }) => [id, name || email || id])));
  const names = $derived({
    user: people,
    group: new Map(groups.data?.map(({ id, name }) => [id, name])),
    key: new Map(
      keys.data?.items.map(({ id, name, owner }) => [id, `${name} (${people.get(owner) ?? '…'})`]),
    ),
  });

  function titleOf({ user, group, key }: Budget): string {
    if (user) return people.get(user) ?? '…';
    if (group) return t('Group: {name}', { name: names.group.get(group) ?? '…' });
    return key ? t('Key: {name}', { name: names.key.get(key) ?? '…' }) : t('Everyone');
  }

  function describe(budget: Budget): Row {
    const title = titleOf(budget);
    const { period, tokens, cost } = budget;
    const remove = () =>
      budgets.delete(budget.id, title, t('Only this budget is deleted, and its limit ends.'));
    return {
      title,
      badge: budget.user ? undefined : budget.pooled ? t('Shared|budget') : t('For each person'),
      detail: describeLimit({ period, unit: tokens ? 'tokens' : 'cost', limit: tokens || cost }),
      edit: () => (edited = budget),
      more: [{ label: t('Delete'), danger: true, run: remove }],
    };
  }

  function heaviestUser(budget: Budget, { user: id }: BudgetStatus): string | undefined {
    if (budget.user || !id) return;
    return (
      people.get(id) ?? (id === 'unlinked' ? nameOf({ id, name: '' }, 'user') : t('A visitor or former user'))
    );
  }
</script>

<Section
  title={t('Budgets')}
  lead={t('All that apply to someone must hold. People are warned at 80%, and cannot send past the limit.')}
>
  {#snippet action()}<Button icon={Plus} onclick={() => (edited = {})}>{t('Add budget')}</Button>{/snippet}
  <RecordList records={budgets} {describe} empty={t('None yet, so there is no limit.')}>
    {#snippet below(budget)}
      {const status = $derived(statuses.data?.items.find(({ id }) => id === budget.id))}
      {#if status}<BudgetUse {status} name={heaviestUser(budget, status)} />{/if}
    {/snippet}
  </RecordList>
</Section>

{#if edited}<BudgetDialog {budgets} budget={edited} {names} onclose={() => (edited = undefined)} />{/if}
