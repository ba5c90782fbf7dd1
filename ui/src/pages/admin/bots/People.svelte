<!-- @component Who gets answers from a bot, and who has asked. -->
<script lang="ts">
  import Button from '../../../components/Button.svelte';
  import Field from '../../../components/Field.svelte';
  import { FieldError, Submission } from '../../../components/submission.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import type { User } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { newId } from '../../../lib/id';
  import { messengers, type Messenger } from '../../../lib/messengers';
  import EditDialog from '../../settings/EditDialog.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import type { Person } from './watch.svelte';

  let { service, people }: { service: Messenger; people: Records<Person> } = $props();

  const users = new Records<User>('users');
  const isHere = (person: Person) => person.service === service;

  function describe({ id, externalId, name, allowed, user }: Person): Row {
    const title = name || externalId;
    const account = users.find(user);
    const allow = (allowed: boolean) => () => people.update(id, { allowed }).catch(toastError);
    const remove = () =>
      people.delete(id, title, t('They get no more answers, and any link ends. Their chats stay.'));
    const linked = account ? t('linked to {email}', { email: account.email }) : t('linked to an account');
    const standing = user ? linked : !allowed && t('gets no answers');
    return {
      title,
      detail: [t('ID {id}', { id: externalId }), standing].filter(Boolean).join(' · '),
      badge: user ? t('Linked') : allowed ? t('Allowed') : undefined,
      action: user || allowed ? undefined : { label: t('Allow'), run: allow(true) },
      more: [
        ...(allowed && !user ? [{ label: t('Stop allowing'), run: allow(false) }] : []),
        { label: t('Delete'), danger: true, run: remove },
      ],
    };
  }

  let adding = $state<{
    id: string;
    externalId: string;
    name: string;
    form: Submission<'externalId' | 'name'>;
  }>();

  function startAdding() {
    adding = { id: newId(), externalId: '', name: '', form: new Submission('externalId', 'name') };
  }

  async function add(id: string, typed: string, name: string) {
    const externalId = typed.trim().toUpperCase();
    if (!(service === 'slack' ? /^[UW][A-Z\d]+$/ : /^\d+$/).test(externalId))
      throw new FieldError(
        'externalId',
        t('This is not an ID. A user name will not do, since it can change hands.'),
      );
    const known = people.items?.find((person) => isHere(person) && person.externalId === externalId);
    if (known) await people.update(known.id, { allowed: true, ...(name && { name }) });
    else await people.create(id, { service, externalId, name, allowed: true });
  }
</script>

<div class="row">
  <h3>{t('Who gets answers')}</h3>
  <Button
    small
    aria-label={t('Add a {messenger} user', { messenger: messengers[service] })}
    onclick={startAdding}
  >
    {t('Add by ID')}
  </Button>
</div>
<RecordList
  records={people}
  only={isHere}
  {describe}
  empty={t(
    'Nobody yet. People who write to the bot appear here for you to allow. Users can also link their accounts, under Account.',
  )}
/>

{#if adding}
  {const person = $derived(adding)}
  {const form = $derived(person.form)}
  <EditDialog
    title={t('Allow a {messenger} user', { messenger: messengers[service] })}
    {form}
    save={() => add(person.id, person.externalId, person.name)}
    onclose={() => (adding = undefined)}
  >
    <Field
      label={t('ID')}
      bind:value={person.externalId}
      error={form.errors.externalId}
      hint={service === 'slack'
        ? t('“Copy member ID” in their profile gives it.')
        : t('A number, such as 123456789.')}
      required
    />
    <Field label={t('Name')} bind:value={person.name} error={form.errors.name} />
  </EditDialog>
{/if}

<style>
  h3 {
    flex: 1;
    font-size: var(--text-sm);
    font-weight: 500;
  }
</style>
