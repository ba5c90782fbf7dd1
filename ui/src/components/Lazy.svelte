<!-- @component A dialog or other part whose code is fetched when it is first shown. Every prop but `load` is its own. -->
<script lang="ts" generics="Props extends object & { onclose?: () => void }">
  import type { Component } from 'svelte';
  import { t } from '../lib/i18n';
  import { toast } from './toast.svelte';

  let { load, ...rest }: Props & { load: () => Promise<{ default: Component<Props> }> } = $props();

  // Closing matters: a page that waits for a dialog can be inert under it.
  function giveUp() {
    toast(t('This did not load. You may be offline, or Chatkeep has been updated.'), {
      error: true,
      action: { label: t('Reload'), run: () => location.reload() },
    });
    rest.onclose?.();
  }
</script>

{#await load().catch(giveUp) then module}
  {#if module}<module.default {...rest as unknown as Props} />{/if}
{/await}
