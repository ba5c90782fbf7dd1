<!-- @component Names the agent that is to reply or, without one, asks for a choice. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Menu from '../components/Menu.svelte';
  import { toastError } from '../components/toast.svelte';
  import type { Agent } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { store } from '../sync';
  import { chooseAgent } from '../sync/actions';
  import type { Conversation } from '../sync/conversation.svelte';

  let { agent, conversation }: { agent?: Agent; conversation?: Conversation } = $props();

  const items = $derived([
    ...store.agents.map(({ id, name, model, base }, index) => ({
      label: name,
      detail: base
        ? t('Based on {name}', { name: store.agent(base)?.name ?? model })
        : model === name
          ? undefined
          : model,
      divided: !!base && !store.agents[index - 1]?.base,
      checked: id === agent?.id,
      run: () => chooseAgent(conversation, id).catch(toastError),
    })),
    ...(store.sharedModels.length
      ? [{ label: t('Manage my agents'), divided: true, run: () => router.go('/settings/agents') }]
      : []),
  ]);
</script>

<Menu label={agent ? t('Agent: {name}', { name: agent.name }) : t('Choose an agent')} {items}>
  <span class={['truncate', agent ? 'muted' : 'wanted']}>{agent?.name ?? t('Choose an agent')}</span>
  <ChevronDown size={14} color="var(--text-muted)" />
</Menu>

<style>
  .wanted {
    color: var(--accent);
    font-weight: 500;
  }
</style>
