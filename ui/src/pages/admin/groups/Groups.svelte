<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import type { Group } from '../../../lib/api';
  import { formatList, plural, t } from '../../../lib/i18n';
  import { store } from '../../../sync';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import GroupDialog from './GroupDialog.svelte';

  const groups = new Records<Group>('groups');

  let edited = $state.raw<Partial<Group>>();

  function describe(group: Group): Row {
    const agents = store.agents.filter((agent) => !agent.owner && agent.groups?.includes(group.id));
    const consequence = t('Its members keep their accounts, and lose its agents. Its budgets are deleted.');
    return {
      title: group.name,
      detail: [
        plural(group.members.length, '{count} member', '{count} members'),
        agents.length && t('May use {agents}', { agents: formatList(agents.map(({ name }) => name)) }),
      ]
        .filter(Boolean)
        .join(' · '),
      edit: () => (edited = group),
      more: [
        { label: t('Delete'), danger: true, run: () => groups.delete(group.id, group.name, consequence) },
      ],
    };
  }
</script>

<Section
  title={t('Groups')}
  lead={t('Keep an agent for some groups under Models, or give a group a limit under Budgets.')}
>
  {#snippet action()}<Button icon={Plus} onclick={() => (edited = {})}>{t('Add group')}</Button>{/snippet}
  <RecordList records={groups} {describe} empty={t('None yet, so everyone may use every agent.')} />
</Section>

{#if edited}<GroupDialog {groups} group={edited} onclose={() => (edited = undefined)} />{/if}
