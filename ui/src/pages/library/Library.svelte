<!-- @component The documents of the active workspace, or of an agent. -->
<script lang="ts">
  import EmptyState from '../../components/EmptyState.svelte';
  import Page from '../../components/Page.svelte';
  import { auth } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { store } from '../../sync';
  import Documents from './Documents.svelte';

  let { agent: agentId }: { agent?: string } = $props();

  const agents = $derived(store.agents.filter(({ guide }) => !guide));
  const agent = $derived(agents.find(({ id }) => id === agentId));
  const tabs = $derived([
    { href: '/library', label: t('This workspace') },
    ...agents.map(({ id, name }) => ({ href: `/library/${id}`, label: name })),
  ]);
  // Each of these stays the same while the store's records are read again, so the list below stays too.
  const id = $derived(agentId ? agent?.id : store.workspace?.id);
  const lead = $derived(
    agent
      ? t('{name} draws on these in every chat. Everyone who can use this agent can read them.', {
          name: agent.name,
        })
      : t('Replies in {name} draw on these and cite them. The library is yours alone.', {
          name: store.workspace?.name ?? '',
        }),
  );
</script>

<Page title={t('Library')} tabs={agents.length ? tabs : undefined}>
  {#if id}
    <p class="muted">{lead}</p>
    {#key id}
      <Documents
        holder={{ field: agentId ? 'agent' : 'workspace', id }}
        editable={!agentId || auth.isAdmin}
      />
    {/key}
  {:else if store.workspace}
    <EmptyState
      title={t('There is no such agent')}
      message={t('The link may be wrong, or the agent has been deleted.')}
    />
  {/if}
</Page>
