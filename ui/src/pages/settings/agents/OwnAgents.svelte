<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import type { Agent } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { router } from '../../../lib/router.svelte';
  import { store } from '../../../sync';
  import { chooseAgent } from '../../../sync/actions';
  import RecordList, { type Row } from '../RecordList.svelte';
  import { Records } from '../records.svelte';
  import Section from '../Section.svelte';
  import OwnAgentDialog from './OwnAgentDialog.svelte';

  const agents = new Records<Agent>('agents');
  const firstBase = $derived(store.sharedModels.find((agent) => agent.default) ?? store.sharedModels[0]);

  let editing = $state.raw<Partial<Agent>>();

  function describe(agent: Agent): Row {
    const { id, name } = agent;
    const base = store.agent(agent.base);
    const edit = () => (editing = agent);
    const consequence = t('Its documents are deleted with it. Its chats stay, and ask for another agent.');
    const remove = { label: t('Delete'), danger: true, run: () => agents.delete(id, name, consequence) };
    if (!base) {
      const detail = t('It cannot reply, because the agent that it is based on is gone or is not for you.');
      return { title: name, detail, faulty: true, edit, more: [remove] };
    }
    const startChat = () => chooseAgent(undefined, id).then(() => router.go('/'), toastError);
    return {
      title: name,
      detail: t('Based on {name}', { name: base.name }),
      edit,
      more: [
        { label: t('Start a chat'), run: startChat },
        { label: t('Documents'), run: () => router.go(`/library/${id}`) },
        remove,
      ],
    };
  }
</script>

<Section
  title={t('My agents')}
  lead={t('Give a shared agent your own instructions and documents. Only you can use the new agent.')}
>
  {#snippet action()}
    <Button
      icon={Plus}
      disabled={!firstBase}
      onclick={() => (editing = { base: firstBase?.id, tools: firstBase?.tools })}
    >
      {t('Add agent')}
    </Button>
  {/snippet}
  <RecordList
    records={agents}
    only={({ owner }) => !!owner}
    {describe}
    empty={firstBase ? t('You have no agents of your own yet.') : t('No model is connected for you yet.')}
  />
</Section>

{#if editing}<OwnAgentDialog {agents} agent={editing} onclose={() => (editing = undefined)} />{/if}
