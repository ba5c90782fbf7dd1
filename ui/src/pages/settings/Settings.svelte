<script lang="ts">
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { sections } from './sections';

  let { name }: { name?: string } = $props();

  const tabs = $derived(sections.map(({ name, label }) => ({ href: `/settings/${name}`, label: label() })));
  const section = $derived(sections.find((candidate) => candidate.name === name));

  $effect(() => {
    // The admin's pages were tabs here once, and links to them still work.
    const elsewhere = name ? `/admin/${name}${location.search}${location.hash}` : tabs[0]!.href;
    if (!section) router.go(elsewhere, { replace: true });
  });
</script>

<Page title={t('Settings')} {tabs}>
  {#if section}<section.Content />{/if}
</Page>
