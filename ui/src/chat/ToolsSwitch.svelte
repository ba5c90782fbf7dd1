<!-- @component Turns the agent's tools off for one chat, or for the chat that is about to start. -->
<script lang="ts">
  import Wrench from '@lucide/svelte/icons/wrench';
  import Button from '../components/Button.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { setToolsOff } from '../sync/actions';
  import type { Conversation } from '../sync/conversation.svelte';
  import { toolsOffInView } from '../sync/view';

  let { conversation }: { conversation?: Conversation } = $props();

  const off = $derived(toolsOffInView(conversation));
</script>

<Button
  small
  variant="ghost"
  role="switch"
  aria-label={t('Tools')}
  aria-checked={!off}
  title={off ? t('Let the agent use its tools in this chat') : t('Turn the agent’s tools off for this chat')}
  onclick={() => setToolsOff(conversation, !off).catch(toastError)}
>
  <Wrench size={14} color={off ? 'var(--text-muted)' : 'var(--accent)'} />
  <span class="muted">{off ? t('Tools off') : t('Tools')}</span>
</Button>

<style>
  span {
    font-weight: 400;
  }
</style>
