<!-- @component Chooses the service behind the built-in web tool's search. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Field from '../../../components/Field.svelte';
  import Form from '../../../components/Form.svelte';
  import Select from '../../../components/Select.svelte';
  import { Submission } from '../../../components/submission.svelte';
  import { toast } from '../../../components/toast.svelte';
  import { pb } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { useQuery } from '../../../sync/query.svelte';
  import Section from '../../settings/Section.svelte';

  interface Settings {
    service: '' | 'searxng' | 'brave';
    url: string;
    hasKey: boolean;
    fromEnvironment: boolean;
  }

  const services = $derived([
    { value: '', label: t('None: agents can only read pages') },
    { value: 'searxng', label: 'SearXNG' },
    { value: 'brave', label: 'Brave Search' },
  ] as const);

  const path = '/api/chat/web-search';
  const saved = useQuery<Settings>(() => path);
  const form = new Submission('service', 'url', 'key');

  let service = $derived(saved.data?.service ?? '');
  let url = $derived(saved.data?.url ?? '');
  let key = $state('');

  async function save() {
    await pb.send(path, { method: 'PUT', body: { service, url, key } });
    key = '';
    await saved.reload();
    toast(t('Web search saved'));
  }
</script>

<Section title={t('Web search')} lead={t('Where the built-in Web tool sends an agent’s searches.')}>
  <Alert message={saved.error} />
  {#if saved.data?.fromEnvironment}
    <p class="card">{t('SearXNG at {url}, set by CHATKEEP_SEARXNG_URL.', { url: saved.data.url })}</p>
  {:else if saved.data}
    <div class="card">
      <Form onsubmit={() => form.run(save)}>
        <Select label={t('Service')} options={services} bind:value={service} error={form.errors.service} />
        {#if service === 'searxng'}
          <Field
            label={t('SearXNG’s URL')}
            type="url"
            bind:value={url}
            error={form.errors.url}
            hint={t('Its settings must list json under search.formats.')}
            required
          />
        {:else if service === 'brave'}
          <Field
            label={t('API key')}
            type="password"
            autocomplete="new-password"
            bind:value={key}
            error={form.errors.key}
            hint={saved.data.hasKey
              ? t('A key is saved. Leave this empty to keep it.')
              : t('It is not shown again.')}
            required={!saved.data.hasKey}
          />
        {/if}
        <Alert message={form.failure} />
        <div><Button type="submit" variant="primary" busy={form.busy}>{t('Save web search')}</Button></div>
      </Form>
    </div>
  {/if}
</Section>
