<script lang="ts">
  import { untrack } from 'svelte';
  import Alert from '../../../components/Alert.svelte';
  import Field from '../../../components/Field.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import type { Group, User } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { useRecords } from '../../../sync/query.svelte';
  import EditDialog from '../../settings/EditDialog.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import Checklist from '../../settings/Checklist.svelte';

  let { groups, group, onclose }: { groups: Records<Group>; group: Partial<Group>; onclose: () => void } =
    $props();

  const { id, name = '', members = [] } = untrack(() => group);
  const edit = new RecordEdit(
    untrack(() => groups),
    id,
    { name },
  );
  const form = new Submission('name');
  const users = useRecords<User>('users');

  let chosen = $state.raw(members);

  const options = $derived(
    users.data?.map(({ id, name, email = '' }) => ({ id, name: name || email, detail: name && email })) ?? [],
  );

  /** Sends who was added and removed, so that saving undoes nobody else's change. */
  function memberChanges() {
    // Someone who has been deleted meanwhile is no longer there to untick.
    const listed = new Set(options.map(({ id }) => id));
    const ticked = chosen.filter((user) => listed.has(user));
    if (!id) return { members: ticked };
    const [before, after] = [new Set(members), new Set(chosen)];
    return {
      'members+': ticked.filter((user) => !before.has(user)),
      'members-': members.filter((user) => !after.has(user)),
    };
  }

  const save = () => edit.save((changes) => ({ ...changes, ...memberChanges() }));
</script>

<EditDialog title={id ? t('Edit group') : t('Add group')} {form} {save} {onclose}>
  <Field label={t('Name')} bind:value={edit.fields.name} error={form.errors.name} maxlength={200} required />
  <Checklist legend={t('Members')} {options} bind:chosen />
  <Alert message={users.error} />
</EditDialog>
