<!-- @component Chooses who may use an agent. `chosen` is null for everyone. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Select from '../../../components/Select.svelte';
  import type { Group } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { useRecords } from '../../../sync/query.svelte';
  import Checklist from '../../settings/Checklist.svelte';

  let { chosen = $bindable(), error = '' }: { chosen: string[] | null; error?: string } = $props();

  const groups = useRecords<Group>('groups');
  const scopes = $derived([
    { value: 'everyone', label: t('Everyone') },
    { value: 'groups', label: t('Admins, and the groups that I choose') },
  ]);
</script>

<Select
  label={t('Who may use it')}
  options={scopes}
  bind:value={() => (chosen ? 'groups' : 'everyone'), (value) => (chosen = value === 'groups' ? [] : null)}
/>
{#if chosen && groups.data?.length}
  <Checklist legend={t('Groups')} options={groups.data} bind:chosen />
{:else if chosen && groups.data}
  <p class="muted">{t('There is no group yet. Add one under Groups.')}</p>
{/if}
<Alert message={error || (chosen ? groups.error : '')} />
