<script lang="ts">
  import EmptyState from '../../components/EmptyState.svelte';
  import Page from '../../components/Page.svelte';
  import { auth } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { sections } from './sections';

  let { name }: { name?: string } = $props();

  const allowed = $derived(sections.filter(({ admin }) => !admin || auth.isAdmin));
  const tabs = $derived(allowed.map(({ name, label }) => ({ href: `/settings/${name}`, label: label() })));
  const section = $derived(allowed.find((candidate) => candidate.name === name));

  $effect(() => {
    if (!name && tabs[0]) router.go(tabs[0].href, { replace: true });
  });
</script>

<Page title={t('Settings')} {tabs}>
  {#if section}
    <section.Content />
  {:else if name}
    <EmptyState
      title={t('There is no such page')}
      message={t('The link may be wrong, or the page is for admins.')}
    />
  {/if}
</Page>
