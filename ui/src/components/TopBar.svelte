<!-- @component The strip above a page: its title, its actions and the way to a hidden sidebar. -->
<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import type { Snippet } from 'svelte';
  import { t } from '../lib/i18n';
  import { tabMark } from '../notify/tabMark.svelte';
  import { layout } from '../shell/layout.svelte';
  import IconButton from './IconButton.svelte';

  let { title, children }: { title: string; children?: Snippet } = $props();
</script>

<svelte:head><title>{tabMark.prefix}{title} · Chatkeep</title></svelte:head>

<header class="row">
  {#if layout.narrow || !layout.sidebarShown}
    <IconButton icon={PanelLeft} label={t('Show sidebar')} onclick={() => layout.toggleSidebar()} />
  {/if}
  <h1 class="truncate">{title}</h1>
  {@render children?.()}
</header>

<style>
  header {
    flex: none;
    gap: 0.35rem;
    height: var(--bar);
    padding: 0 0.75rem;
  }

  h1 {
    flex: 1;
    padding-inline-start: 0.5rem;
    font-size: 0.9375rem;
  }
</style>
