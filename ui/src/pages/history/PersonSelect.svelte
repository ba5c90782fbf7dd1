<!-- @component For admins: one of the users. `value` is a user's id, or "" for everyone's. -->
<script lang="ts">
  import Select from '../../components/Select.svelte';
  import type { User } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { useRecords } from '../../sync/query.svelte';

  let { value, onchange }: { value: string; onchange: (owner: string) => void } = $props();

  const users = useRecords<User>('users');

  const people = $derived.by(() => {
    const all = users.data ?? [];
    const namesakes = new Map<string, number>();
    for (const { name } of all) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
    const labelOf = ({ id, name, email }: User) =>
      name && namesakes.get(name)! > 1 ? `${name} (${email || id})` : name || email || id;
    return all
      .map((user) => ({ value: user.id, label: labelOf(user) }))
      .sort((a, b) => a.label.localeCompare(b.label));
  });
  const unlisted = $derived(
    value && !people.some((person) => person.value === value)
      ? [{ value, label: users.data ? t('A deleted user') : t('One person') }]
      : [],
  );
</script>

<Select
  label={t('Person')}
  hideLabel
  options={[{ value: '', label: t('Anyone') }, ...people, ...unlisted]}
  bind:value={() => value, onchange}
/>
