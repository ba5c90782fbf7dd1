<!-- @component An admin's choice of embedding model, and how far it has come. -->
<script lang="ts">
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Field from '../../components/Field.svelte';
  import Form from '../../components/Form.svelte';
  import Select from '../../components/Select.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { pb, slowRequest, type Provider } from '../../lib/api';
  import { plural, t } from '../../lib/i18n';
  import Sentence from '../../lib/i18n/Sentence.svelte';
  import { useQuery, useRecords } from '../../sync/query.svelte';
  import Section from '../settings/Section.svelte';
  import Progress from './Progress.svelte';

  interface Embedding {
    provider: string;
    model: string;
    fromEnvironment: boolean;
    passages: number;
    embedded: number;
    error: string;
  }

  const path = '/api/chat/documents/embedding';
  const status = useQuery<Embedding>(
    () => path,
    () => 1500,
  );
  const providers = useRecords<Provider>('providers');
  const submission = new Submission('provider', 'model');

  // The fields follow what is saved only when that changes, so that a poll does not undo typing.
  const savedProvider = $derived(status.data?.provider ?? '');
  const savedModel = $derived(status.data?.model ?? '');
  let provider = $derived(savedProvider);
  let model = $derived(savedModel);

  const options = $derived([
    { value: '', label: t('None: search by words alone') },
    ...(providers.data ?? []).map(({ id, name }) => ({ value: id, label: name })),
  ]);

  const save = () =>
    submission.run(async () => {
      await pb.send(path, {
        method: 'PATCH',
        body: { provider, model: provider && model },
        ...slowRequest(),
      });
      await status.reload();
    });
</script>

<Section
  title={t('Search in documents')}
  lead={t(
    'Passages are found by their words. With an embedding model, they are also found by their meaning.',
  )}
>
  <Alert message={status.error} />
  {#if status.data}
    {const { fromEnvironment, passages, embedded, error } = $derived(status.data)}
    <div class="card stack">
      {#if fromEnvironment}
        <p>
          <Sentence
            text={t('The embedding model is <strong>{model}</strong>, set by CHATKEEP_EMBEDDING_MODEL.')}
            values={{ model: savedModel }}
          />
        </p>
      {:else}
        <Form onsubmit={save}>
          <Select
            label={t('Embedding provider')}
            bind:value={provider}
            {options}
            error={submission.errors.provider}
          />
          {#if provider}
            <Field
              label={t('Embedding model')}
              required
              placeholder="nomic-embed-text"
              hint={t('It is sent the text of everyone’s documents. After a change, all are embedded again.')}
              bind:value={model}
              error={submission.errors.model}
            />
          {/if}
          <Alert message={submission.failure} />
          <div>
            <Button
              type="submit"
              variant="primary"
              busy={submission.busy}
              disabled={provider === savedProvider && model === savedModel}
            >
              {t('Save')}
            </Button>
          </div>
        </Form>
      {/if}
      {#if savedModel && embedded < passages}
        <Progress label={t('Passages embedded')} done={embedded} total={passages} />
        <Alert
          message={error && t('Embedding is held up, and search goes by words meanwhile. {error}', { error })}
        />
      {:else if savedModel}
        <p class="muted" role="status">
          {plural(
            passages,
            'Up to date: {count} passage embedded.',
            'Up to date: {count} passages embedded.',
          )}
        </p>
      {/if}
    </div>
  {/if}
</Section>
