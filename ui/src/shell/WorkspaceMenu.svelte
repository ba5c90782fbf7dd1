<script lang="ts">
  import ChevronsUpDown from '@lucide/svelte/icons/chevrons-up-down';
  import Logo from '../components/Logo.svelte';
  import Menu, { type MenuItem } from '../components/Menu.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { router } from '../lib/router.svelte';
  import { store } from '../sync';
  import { chooseWorkspace } from '../sync/actions';
  import { layout } from './layout.svelte';

  function choose(id: string) {
    if (id === store.workspace?.id) return;
    router.go('/');
    chooseWorkspace(id).catch(toastError);
  }

  function manage() {
    layout.drawerOpen = false;
    router.go('/settings/workspaces');
  }

  const items: MenuItem[] = $derived([
    ...store.workspaces.map(({ id, name }) => ({
      label: name,
      checked: id === store.workspace?.id,
      run: () => choose(id),
    })),
    { label: t('Manage workspaces'), divided: true, run: manage },
  ]);
</script>

<Menu label={t('Workspace: {name}', { name: store.workspace?.name ?? '' })} {items}>
  <Logo size={26} />
  <span class="truncate">
    <strong>Chatkeep</strong>
    <small class="truncate">{store.workspace?.name}</small>
  </span>
  <ChevronsUpDown size={14} color="var(--text-muted)" />
</Menu>

<style>
  span {
    margin: 0.2rem 0.15rem;
    line-height: 1.2;
  }

  strong {
    font-weight: 650;
    letter-spacing: -0.015em;
  }

  small {
    display: block;
    height: 1lh;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }
</style>
