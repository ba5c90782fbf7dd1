<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Button from '../../../components/Button.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { t } from '../../../lib/i18n';
  import { layout } from '../../../shell/layout.svelte';
  import { download } from './download';

  let { small }: { small?: boolean } = $props();

  // On a phone, the whole label would leave a top bar no room for its title.
  const label = $derived(small && layout.narrow ? t('Export') : t('Export all chats'));
</script>

<Button {small} icon={Download} onclick={() => download('/api/chat/export').catch(toastError)}>
  {label}
</Button>
