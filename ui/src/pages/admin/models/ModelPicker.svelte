<script lang="ts">
  import Field from '../../../components/Field.svelte';
  import { revealInDialog } from '../../../components/revealInDialog';
  import { plural, t } from '../../../lib/i18n';
  import type { ListedModel } from './connectionCheck.svelte';

  interface Props {
    models: ListedModel[];
    /** The models that an agent uses already. */
    taken: string[];
    picked: Set<string>;
    /** False once the saved provider has changed since the check. */
    connected: boolean;
  }

  let { models, taken, picked, connected }: Props = $props();

  const FILTER_FROM = 8;
  let filter = $state('');
  const shown = $derived(models.filter(({ id }) => id.toLowerCase().includes(filter.trim().toLowerCase())));
</script>

<p role="status">
  {#if connected}<strong>{t('Connected.')}</strong>{/if}
  {models.length ? t('Pick the models to add as agents.') : t('It lists no models yet.')}
</p>
{#if models.length >= FILTER_FROM}
  <Field
    label={t('Filter models')}
    hideLabel
    type="search"
    placeholder={t('Filter {count} models', { count: models.length })}
    bind:value={filter}
    onkeydown={(event) => event.key === 'Enter' && event.preventDefault()}
  />
{/if}
{#if shown.length}
  <div role="group" aria-label={t('Models')} {@attach revealInDialog}>
    {#each shown as { id, contextSize } (id)}
      {const added = $derived(taken.includes(id))}
      <label class="row">
        <input
          type="checkbox"
          disabled={added}
          bind:checked={() => added || picked.has(id), (on) => (on ? picked.add(id) : picked.delete(id))}
        />
        <span class="truncate">{id}</span>
        {#if added || contextSize}
          <small class="muted">
            {added ? t('Added') : plural(contextSize, '{count} token', '{count} tokens')}
          </small>
        {/if}
      </label>
    {/each}
  </div>
{/if}

<style>
  p,
  label {
    font-size: var(--text-sm);
  }

  strong {
    color: var(--accent);
    font-weight: 600;
  }

  div {
    max-height: 13rem;
    margin-top: -0.4rem;
    overflow-y: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }

  label {
    min-height: var(--control);
    padding: 0 0.7rem;
  }

  label:hover {
    background: var(--bg-hover);
  }

  small {
    flex: none;
    margin-inline-start: auto;
  }
</style>
