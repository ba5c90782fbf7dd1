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
  const lead = $derived.by(() => {
    const name = (agent ?? store.workspace)?.name ?? '';
    if (!agent)
      return t('Replies in {name} draw on these and cite them. The library is yours alone.', { name });
    return agent.owner
      ? t('{name} draws on these in every chat. The library is yours alone.', { name })
      : t('{name} draws on these in every chat. Everyone who can use this agent can read them.', { name });
  });
</script>

<Page title={t('Library')} tabs={agents.length ? tabs : undefined}>
  {#if id}
    <p class="muted">{lead}</p>
    {#key id}
      <Documents
        holder={{ field: agentId ? 'agent' : 'workspace', id }}
        editable={!agentId || !!agent?.owner || auth.isAdmin}
      />
    {/key}
  {:else if store.workspace}
    <EmptyState
      title={t('There is no such agent')}
      message={t('The link may be wrong, or the agent has been deleted.')}
    />
  {/if}
</Page>
