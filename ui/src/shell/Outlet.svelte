<script lang="ts">
  import type { Component } from 'svelte';
  import Button from '../components/Button.svelte';
  import EmptyState from '../components/EmptyState.svelte';
  import Page from '../components/Page.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { findRoute } from '../routes';
  import NoSuchPage from './NoSuchPage.svelte';

  let shown = $state.raw<{ Content: Component; params: object } | 'missing' | 'unreachable'>();

  const isAdmin = $derived(auth.isAdmin);

  // The old page stays until the new one has loaded, and stays mounted when only its parameters change.
  $effect(() => {
    const found = findRoute(router.path);
    if (!found || (found.route.access === 'admin' && !isAdmin)) {
      shown = 'missing';
      return;
    }
    let current = true;
    found.route.load().then(
      (module) => current && (shown = { Content: module.default, params: found.params }),
      () => current && (shown = 'unreachable'),
    );
    return () => (current = false);
  });
</script>

{#if shown === 'missing'}
  <Page title={t('Not found')}><NoSuchPage /></Page>
{:else if shown === 'unreachable'}
  <Page title={t('Not loaded')}>
    <EmptyState
      title={t('This page did not load')}
      message={t('You may be offline, or Chatkeep has been updated.')}
    >
      <Button variant="primary" onclick={() => location.reload()}>{t('Reload')}</Button>
    </EmptyState>
  </Page>
{:else if shown}
  <shown.Content {...shown.params} />
{/if}
