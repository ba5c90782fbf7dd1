<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import type { MenuItem } from '../../../components/Menu.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import type { Agent, Group, Provider } from '../../../lib/api';
  import { formatList, t } from '../../../lib/i18n';
  import { useRecords } from '../../../sync/query.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import AgentDialog from './AgentDialog.svelte';
  import { isFromEnvironment } from './environment';
  import { lostProvider } from './lostProvider';
  import { firstPreset } from './presets';
  import ProviderDialog from './ProviderDialog.svelte';

  const providers = new Records<Provider>('providers');
  const agents = new Records<Agent>('agents');
  const groups = useRecords<Group>('groups', () => 'mine');

  let provider = $state.raw<Partial<Provider>>();
  let agent = $state.raw<Partial<Agent>>();

  function describeProvider(record: Provider): Row {
    async function remove() {
      await providers.delete(
        record.id,
        record.name,
        t('Its agents cannot reply until you give them another provider. Chats are kept.'),
      );
      await agents.reload();
    }
    return {
      title: record.name,
      detail: [
        record.pool ? t('Pool: {name}', { name: record.pool }) : record.url,
        isFromEnvironment(record) && t('Set by the environment'),
      ]
        .filter(Boolean)
        .join(' · '),
      edit: () => (provider = record),
      more: isFromEnvironment(record) ? [] : [{ label: t('Delete'), danger: true, run: remove }],
    };
  }

  function describeAgent(record: Agent): Row {
    const row = {
      title: record.name,
      href: `/agents/${record.id}`,
      badge: record.default ? t('Default') : undefined,
    };
    if (record.guide)
      return { ...row, detail: t('Built in. Answers from the manual until you add a model.') };

    const edit = () => (agent = record);
    const more = agentMenu(record);
    if (lostProvider(record)) {
      const action = { label: t('Choose provider'), run: edit };
      return {
        ...row,
        detail: t('Its provider was deleted, so it cannot reply.'),
        faulty: true,
        action,
        more,
      };
    }
    const source = isFromEnvironment(record)
      ? t('Set by the environment')
      : providers.find(record.provider)?.name;
    const detail = record.provider
      ? [record.model, source, audienceOf(record)].filter(Boolean).join(' · ')
      : t('Only reports history');
    return { ...row, detail, edit, more };
  }

  function audienceOf(record: Agent): string {
    const names = groups.data?.filter(({ id }) => record.groups.includes(id)).map(({ name }) => name);
    return names?.length ? t('Only for {groups}', { groups: formatList(names) }) : '';
  }

  function agentMenu(record: Agent): MenuItem[] {
    const consequence = t(
      'Chats that it reported are deleted with it. Other chats stay, and ask for another agent.',
    );
    const makeDefault = () => agents.update(record.id, { default: true }).catch(toastError);
    const remove = () => agents.delete(record.id, record.name, consequence);
    return [
      ...(record.provider && !record.default ? [{ label: t('Make default'), run: makeDefault }] : []),
      ...(isFromEnvironment(record) ? [] : [{ label: t('Delete'), danger: true, run: remove }]),
    ];
  }
</script>

<Section title={t('Providers')} lead={t('The servers and services that run your models.')}>
  {#snippet action()}
    <Button
      icon={Plus}
      variant={providers.items?.length === 0 ? 'primary' : 'secondary'}
      onclick={() => (provider = firstPreset)}
    >
      {t('Add provider')}
    </Button>
  {/snippet}
  <RecordList
    records={providers}
    describe={describeProvider}
    empty={t('None yet. Add Ollama, llama.cpp, OpenAI, Anthropic or any compatible server.')}
  />
</Section>

<Section title={t('Agents')} lead={t('What people chat with: a model, under a name, with instructions.')}>
  {#snippet action()}
    <Button icon={Plus} onclick={() => (agent = { provider: providers.items?.[0]?.id })}>
      {t('Add agent')}
    </Button>
  {/snippet}
  <RecordList records={agents} only={({ owner }) => !owner} describe={describeAgent} />
</Section>

{#if provider}<ProviderDialog {providers} {agents} {provider} onclose={() => (provider = undefined)} />{/if}
{#if agent}
  <AgentDialog providers={providers.items ?? []} {agents} {agent} onclose={() => (agent = undefined)} />
{/if}
