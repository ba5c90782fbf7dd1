<!-- @component Shows a new key, once, with a program that uses it. -->
<script lang="ts">
  import CopyButton from '../../../chat/CopyButton.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Select from '../../../components/Select.svelte';
  import { base } from '../../../lib/base';
  import { t } from '../../../lib/i18n';
  import { sync } from '../../../sync';
  import Address from '../../history/tools/Address.svelte';
  import type { IssuedKey } from './keys';
  import { replySnippets, visitorSnippet } from './snippets';

  let { issued, onclose }: { issued: IssuedKey; onclose: () => void } = $props();

  const server = location.origin + base;
  const agent = $derived(sync.store.agent(issued.agents[0]) ?? sync.store.defaultAgent);
  const snippets = $derived([
    ...(issued.visitors ? [visitorSnippet(server, issued.key)] : []),
    ...replySnippets(server, issued.key, agent?.slug ?? ''),
  ]);

  let shown = $state(0);
  const code = $derived(snippets[shown]?.code ?? '');
</script>

<Dialog title={t('Your key {name}', { name: issued.name })} wide {onclose}>
  <p class="muted">
    {t('Copy it now: it is not shown again. Keep it on a server, and never in a web page.')}
  </p>
  <Address label={t('Key')} url={issued.key} />
  <div class="row">
    <Select
      label={t('Try it')}
      options={snippets.map(({ label }, value) => ({ value, label }))}
      bind:value={shown}
    />
  </div>
  <div class="row snippet" role="group" aria-label={t('Snippet')}>
    <pre>{code}</pre>
    <CopyButton text={code} />
  </div>
</Dialog>

<style>
  .snippet {
    align-items: start;
  }

  pre {
    flex: 1;
    min-width: 0;
    margin: 0;
    padding: 0.75rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
    font-size: var(--text-xs);
    white-space: pre-wrap;
    word-break: break-all;
  }
</style>
