<script lang="ts">
  import Confirm from './components/Confirm.svelte';
  import { toast } from './components/toast.svelte';
  import Toasts from './components/Toasts.svelte';
  import { auth } from './lib/api';
  import { t } from './lib/i18n';
  import { router } from './lib/router.svelte';
  import { theme } from './lib/theme.svelte';
  import { findRoute } from './routes';
  import Outlet from './shell/Outlet.svelte';
  import Shell from './shell/Shell.svelte';

  const forGuests = $derived(findRoute(router.path)?.route.access === 'guest');
  const userId = $derived(auth.user?.id);

  if (auth.user && router.path === '/join') toast(t('Sign out first to accept an invite.'));

  // Guest pages only sign the user in: the way there and back is decided here.
  let wanted = '/';
  $effect(() => {
    if (userId && forGuests) {
      router.go(wanted, { replace: true });
    } else if (!userId && !forGuests && router.path !== '/signin') {
      wanted = router.path + location.search;
      router.go('/signin', { replace: true });
    }
  });

  $effect(() => {
    document.documentElement.dataset.theme = theme.value;
  });
</script>

{#if userId && !forGuests}
  {#key userId}
    <Shell user={userId}><Outlet /></Shell>
  {/key}
{:else if !userId && forGuests}
  <Outlet />
{/if}

<Confirm />
<Toasts />
