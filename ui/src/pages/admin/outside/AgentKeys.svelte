<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { confirm } from '../../../components/confirm.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Field from '../../../components/Field.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { pb, type Agent, type DateString } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import { newId } from '../../../lib/id';
  import { formatDate } from '../../../lib/time';
  import { useQuery } from '../../../sync/query.svelte';
  import Address from '../../history/tools/Address.svelte';
  import EditDialog from '../../settings/EditDialog.svelte';
  import RecordList, { type Row } from '../../settings/RecordList.svelte';
  import { Records } from '../../settings/records.svelte';
  import Section from '../../settings/Section.svelte';

  const agents = new Records<Agent>('agents');
  const keys = useQuery<{ items: { agent: string; created: DateString }[] }>(
    () => '/api/chat/agents/keys',
    () => 'mine',
  );
  // One at a time: a second key would void the one on screen.
  const request = new Submission();
  const run = (change: (agent: Agent) => Promise<void>, agent: Agent) =>
    request.run(() => change(agent).catch(toastError));

  let adding = $state<{ id: string; slug: string; form: Submission<'slug'> }>();
  let issued = $state.raw<{ agent: Agent; key: string }>();

  const startAdding = () => (adding = { id: newId(), slug: '', form: new Submission('slug') });

  const keyPath = (agent: Agent) => `/api/chat/agents/${agent.id}/key`;

  async function issue(agent: Agent) {
    issued = { agent, ...(await pb.send<{ key: string }>(keyPath(agent), { method: 'POST' })) };
    keys.reload();
  }

  const revoke = (agent: Agent) => pb.send(keyPath(agent), { method: 'DELETE' }).then(keys.reload);

  function describe(agent: Agent): Row {
    const row = { title: agent.name, href: `/agents/${agent.id}` };
    const key = keys.data?.items.find((key) => key.agent === agent.id);
    const slug = agent.slug === agent.name ? '' : `${agent.slug} · `;
    if (!key) {
      const action = { label: t('Issue key'), run: () => run(issue, agent) };
      return { ...row, detail: slug + t('No key'), action: keys.data && action };
    }

    const { name } = agent;
    const confirmed = (title: string, action: string, change: typeof issue) => async () => {
      const message = t('The present key stops working at once.');
      if (await confirm({ title, message, action, danger: true })) await run(change, agent);
    };
    return {
      ...row,
      detail: slug + t('Key issued {date}', { date: formatDate(key.created) }),
      more: [
        {
          label: t('Replace key'),
          run: confirmed(t('Replace the key of {name}?', { name }), t('Replace'), issue),
        },
        {
          label: t('Revoke key'),
          danger: true,
          run: confirmed(t('Revoke the key of {name}?', { name }), t('Revoke'), revoke),
        },
      ],
    };
  }
</script>

<Section
  title={t('Agents’ keys')}
  lead={t('With its key, an agent reports each message as it happens, ahead of a sync.')}
>
  {#snippet action()}<Button icon={Plus} onclick={startAdding}>{t('Add agent')}</Button>{/snippet}
  <RecordList
    records={agents}
    only={(agent) => !agent.guide && !agent.owner}
    {describe}
    empty={t('No agents yet. A sync adds those that it finds.')}
  />
</Section>

{#if adding}
  {const { id, slug, form } = $derived(adding)}
  <EditDialog
    title={t('Add an outside agent')}
    {form}
    save={() => agents.create(id, { slug })}
    onclose={() => (adding = undefined)}
  >
    <Field
      label={t('Slug')}
      bind:value={adding.slug}
      error={form.errors.slug}
      hint={t('The name of its folder under agents/.')}
      required
    />
  </EditDialog>
{/if}

{#if issued}
  <Dialog title={t('The key of {name}', { name: issued.agent.name })} onclose={() => (issued = undefined)}>
    <p class="muted">{t('Copy it now: it is not shown again.')}</p>
    <Address label={t('Key')} url={issued.key} />
    <p class="muted">
      <Sentence
        text={t(
          'The agent sends it as <code>Authorization: Bearer</code> to <code>/api/chat/activity</code>.',
        )}
      />
    </p>
  </Dialog>
{/if}
