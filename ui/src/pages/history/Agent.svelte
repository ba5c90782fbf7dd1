<script lang="ts">
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import ChatBrowser from './ChatBrowser.svelte';
  import Charts from './charts/Charts.svelte';
  import { useAgents } from './chats';
  import PrivateChatsNote from './PrivateChatsNote.svelte';

  let { id, tab }: { id: string; tab?: string } = $props();

  const agents = useAgents();
  const agent = $derived(agents.find(id));
  const tabs = $derived([
    { href: `/agents/${id}`, label: t('Overview') },
    { href: `/agents/${id}/chats`, label: t('Chats') },
  ]);
</script>

<Page title={agent?.name ?? t('Agent')} tabs={agent && tabs} wide>
  {#snippet actions()}<Button small href="/admin/models">{t('Manage agents')}</Button>{/snippet}
  <PrivateChatsNote />
  {#if agent && tab}
    <ChatBrowser scope="all" agent={id} />
  {:else if agent}
    <Charts agent={id} />
  {:else if agents.all}
    <EmptyState title={t('There is no such agent')} message={t('It may have been deleted.')} />
  {/if}
</Page>
