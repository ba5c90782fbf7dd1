<script lang="ts">
  import { untrack } from 'svelte';
  import Field from '../../../components/Field.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { t } from '../../../lib/i18n';
  import { messengers, type Messenger } from '../../../lib/messengers';
  import { store } from '../../../sync';
  import EditDialog from '../../settings/EditDialog.svelte';
  import Advanced from '../models/Advanced.svelte';
  import { RecordEdit } from '../../settings/recordEdit.svelte';
  import type { Records } from '../../settings/records.svelte';
  import SetupSteps from './SetupSteps.svelte';
  import { lacksAgent, type Bot } from './watch.svelte';

  interface Props {
    service: Messenger;
    bots: Records<Bot>;
    bot?: Bot;
    onclose: () => void;
  }

  let { service, bots, bot, onclose }: Props = $props();

  const { id, url = '' } = untrack(() => bot) ?? {};
  const UNCHOSEN = 'unchosen';
  const agent = untrack(() => (bot && lacksAgent(bot) ? UNCHOSEN : (bot?.agent ?? '')));
  const edit = untrack(() => new RecordEdit(bots, id, { service, url, agent, token: '', appToken: '' }));
  const fields = $derived(edit.fields);
  const form = new Submission('token', 'appToken', 'url');
  // A token goes with the URL on screen, or another admin's change of URL would get it.
  const save = () =>
    edit.save((changes) => (changes.token || changes.appToken ? { ...changes, url: fields.url } : changes));

  const agents = $derived([
    ...(agent === UNCHOSEN ? [{ value: UNCHOSEN, label: t('Choose an agent') }] : []),
    { value: '', label: t('The default agent') },
    ...store.agents.filter(({ owner }) => !owner).map(({ id, name }) => ({ value: id, label: name })),
  ]);
  const title = $derived.by(() => {
    const messenger = messengers[service];
    return id ? t('Edit the {messenger} bot', { messenger }) : t('Set up the {messenger} bot', { messenger });
  });
  const secret = $derived({
    type: 'password',
    autocomplete: 'new-password',
    required: !id,
    hint: id && t('A token is saved. Leave this empty to keep it.'),
  } as const);
</script>

<EditDialog {title} wide {form} {save} {onclose}>
  {#if !id}<SetupSteps {service} />{/if}
  <div class="pair">
    <Field label={t('Bot token')} bind:value={fields.token} error={form.errors.token} {...secret} />
    {#if service === 'slack'}
      <Field
        label={t('App-level token')}
        bind:value={fields.appToken}
        error={form.errors.appToken}
        {...secret}
      />
    {/if}
  </div>
  <Select label={t('Agent for new chats')} options={agents} bind:value={fields.agent} />
  <Advanced invalid={!!form.errors.url}>
    <Field
      label={t('API URL')}
      type="url"
      bind:value={fields.url}
      error={form.errors.url}
      placeholder={service === 'slack' ? 'https://slack.com/api' : 'https://api.telegram.org'}
      hint={t('For a server or proxy of your own. Leave it empty otherwise.')}
    />
  </Advanced>
</EditDialog>
