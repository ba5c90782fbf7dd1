<script lang="ts">
  import Lazy from '../../components/Lazy.svelte';
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import NoSuchPage from '../../shell/NoSuchPage.svelte';
  import { pathOf, sections } from './sections';

  let { name }: { name?: string } = $props();

  const section = $derived(name ? sections.find((other) => other.name === name) : sections[0]);

  $effect(() => {
    if (section && (!name || 'path' in section)) router.go(pathOf(section), { replace: true });
  });
</script>

<Page title={t('Admin|area')} wide={section?.wide}>
  {#if !section}
    <NoSuchPage />
  {:else if 'load' in section}
    <Lazy load={section.load} />
  {/if}
</Page>
