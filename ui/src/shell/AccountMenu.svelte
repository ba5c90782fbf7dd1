<script lang="ts">
  import Keyboard from '@lucide/svelte/icons/keyboard';
  import LogOut from '@lucide/svelte/icons/log-out';
  import Monitor from '@lucide/svelte/icons/monitor';
  import Moon from '@lucide/svelte/icons/moon';
  import Sun from '@lucide/svelte/icons/sun';
  import Menu, { type MenuItem } from '../components/Menu.svelte';
  import { auth } from '../lib/api';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { theme } from '../lib/theme.svelte';
  import { sync } from '../sync';
  import { layout } from './layout.svelte';

  const themes = $derived([
    { value: 'system', label: t('Match the system'), icon: Monitor },
    { value: 'light', label: t('Light'), icon: Sun },
    { value: 'dark', label: t('Dark'), icon: Moon },
  ] as const);

  function signOut() {
    // Whoever signs in next starts afresh, not at this user's page.
    router.go('/');
    layout.drawerOpen = false;
    sync.signOut();
  }

  const name = $derived(auth.user?.name || auth.user?.email || '');
  const items: MenuItem[] = $derived([
    ...themes.map(({ value, ...item }) => ({
      ...item,
      checked: theme.value === value,
      run: () => (theme.value = value),
    })),
    { label: t('Keyboard shortcuts'), icon: Keyboard, divided: true, run: () => (layout.helpOpen = true) },
    { label: t('Sign out'), icon: LogOut, run: signOut },
  ]);
</script>

<Menu label={t('Account: {name}', { name })} {items}>
  <span class="initial">{[...name][0]?.toUpperCase()}</span>
  <span class="truncate">{name}</span>
</Menu>

<style>
  .initial {
    display: grid;
    flex: none;
    place-items: center;
    width: 1.625rem;
    height: 1.625rem;
    margin-inline-end: 0.15rem;
    border-radius: 50%;
    background: var(--bg-active);
    font-size: var(--text-xs);
    font-weight: 600;
  }
</style>
