<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import IconButton from '../components/IconButton.svelte';
  import { toastError } from '../components/toast.svelte';
  import { copyText } from '../lib/clipboard';
  import { t } from '../lib/i18n';

  let { text }: { text: string } = $props();

  let copied = $state(false);

  async function copy() {
    await copyText(text);
    copied = true;
    setTimeout(() => (copied = false), 1500);
  }
</script>

<IconButton
  icon={copied ? Check : Copy}
  label={copied ? t('Copied') : t('Copy')}
  small
  onclick={() => copy().catch(toastError)}
/>
