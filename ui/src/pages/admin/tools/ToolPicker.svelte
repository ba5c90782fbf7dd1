<!-- @component Gives an agent whole servers or single tools. -->
<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import Fieldset from '../../../components/Fieldset.svelte';
  import { plural, t } from '../../../lib/i18n';
  import { Records } from '../../settings/records.svelte';
  import type { ToolServer } from './types';

  /** `chosen` has slugs, and `slug/tool`. */
  let { chosen = $bindable(), error = '' }: { chosen: string[]; error?: string } = $props();

  const builtIn = $derived([
    { slug: 'web', name: t('Web'), detail: t('Searches and reads pages'), tools: ['search', 'fetch'] },
    { slug: 'history', name: t('History'), detail: t('Searches the user’s own chats'), tools: [] },
    {
      slug: 'documents',
      name: t('Documents'),
      detail: t('Searches the user’s and the agent’s documents'),
      tools: [],
    },
  ]);

  const servers = new Records<ToolServer>('tool_servers');
  const sources = $derived([...builtIn, ...(servers.items ?? []).map(describe)]);

  function describe({ slug, name, error, tools }: ToolServer) {
    return {
      slug,
      name,
      detail: error ? t('Not available now') : '',
      tools: tools?.map(({ name }) => name) ?? [],
    };
  }

  const singleTools = (slug: string) =>
    chosen.filter((entry) => entry.startsWith(`${slug}/`)).map((entry) => entry.slice(slug.length + 1));

  /** Sets what the agent has of one server: all of it, also what it adds later, or the named tools. */
  function give(slug: string, tools: 'all' | string[]) {
    const others = chosen.filter((entry) => entry.split('/')[0] !== slug);
    chosen = [...others, ...(tools === 'all' ? [slug] : tools.map((name) => `${slug}/${name}`))];
  }
</script>

<Fieldset legend={t('Tools')}>
  {#each sources as { slug, name, detail, tools } (slug)}
    {const whole = $derived(chosen.includes(slug))}
    {const given = $derived(whole ? tools : singleTools(slug))}
    {const names = $derived([...new Set([...tools, ...given])])}
    <label class="row">
      <input
        type="checkbox"
        indeterminate={!whole && given.length > 0}
        bind:checked={() => whole, (ticked) => give(slug, ticked ? 'all' : [])}
      />
      <span>{name} <span class="muted">{detail}</span></span>
    </label>
    {#if names.length}
      <details>
        <summary class="muted">
          {plural(names.length, '{given} of {count} tools', '{given} of {count} tools', {
            given: given.length,
          })}<span class="visually-hidden"> {t('of {name}', { name })}</span>
        </summary>
        {#each names as tool (tool)}
          <label class="row">
            <input
              type="checkbox"
              bind:checked={
                () => given.includes(tool),
                (ticked) => give(slug, ticked ? [...given, tool] : given.filter((other) => other !== tool))
              }
            />
            <code>{tool}</code>
          </label>
        {/each}
      </details>
    {/if}
  {/each}
  <Alert message={error || servers.failure} />
</Fieldset>

<style>
  label,
  summary {
    width: fit-content;
    padding-block: 0.2rem;
    overflow-wrap: anywhere;
    cursor: pointer;
  }

  label .muted {
    margin-inline-start: 0.25rem;
  }

  details {
    margin-inline-start: 1.5rem;
  }
</style>
