<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { plural, t } from '../../../lib/i18n';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';
  import ServerDialog from './ServerDialog.svelte';
  import ToolsDialog from './ToolsDialog.svelte';
  import type { ToolServer } from './types';
  import WebSearch from './WebSearch.svelte';

  const servers = new Records<ToolServer>('tool_servers');

  let edited = $state.raw<Partial<ToolServer>>();
  let reviewedId = $state('');
  const reviewed = $derived(servers.find(reviewedId));

  function summary({ tools, readOnly, auth }: ToolServer): string {
    if (!tools?.length) return auth === 'oauth' ? t('Sign in to see its tools') : t('No tools yet');
    const confirmed = tools.filter(({ name }) => readOnly?.includes(name)).length;
    return plural(
      tools.length,
      '{count} tool, {confirmed} read-only',
      '{count} tools, {confirmed} read-only',
      { confirmed },
    );
  }

  function describe(server: ToolServer): Row {
    const consequence = t(
      'Agents lose its tools, and users their sign-ins to it. Past calls stay in their chats.',
    );
    return {
      title: server.name,
      badge: server.fromFile ? t('Config file') : undefined,
      detail: server.error
        ? t('Not available: {error}', { error: server.error.split('\n')[0]! })
        : `${summary(server)} · ${server.url || t('Local program')}`,
      faulty: !!server.error,
      action: { label: t('Tools'), run: () => (reviewedId = server.id) },
      more: [
        { label: t('Edit'), run: () => (edited = server) },
        { label: t('Delete'), danger: true, run: () => servers.delete(server.id, server.name, consequence) },
      ],
    };
  }
</script>

<Section
  title={t('Tool servers')}
  lead={t('MCP servers let agents look things up and act. Give them to agents under Models.')}
>
  {#snippet action()}
    <Button icon={Plus} onclick={() => (edited = {})}>{t('Add server')}</Button>
  {/snippet}
  <RecordList
    records={servers}
    {describe}
    empty={t('None yet. Add one by its URL. Local programs come from the file CHATKEEP_MCP_CONFIG.')}
  />
</Section>

<WebSearch />

{#if edited}
  <ServerDialog
    {servers}
    server={edited}
    onadded={(id) => (reviewedId = id)}
    onclose={() => (edited = undefined)}
  />
{:else if reviewed}
  <ToolsDialog {servers} server={reviewed} onclose={() => (reviewedId = '')} />
{/if}
