<script lang="ts">
  import type { BaseRecord } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import Checklist from '../Checklist.svelte';
  import { Records } from '../records.svelte';

  let { chosen = $bindable(), error }: { chosen: string[]; error?: string } = $props();

  const groups = new Records<BaseRecord & { name: string }>('groups');
</script>

<Checklist
  legend={t('Groups')}
  options={groups.items ?? []}
  bind:chosen
  hint={groups.items?.length === 0 ? t('There are no groups yet.') : undefined}
  error={error || groups.failure}
/>
