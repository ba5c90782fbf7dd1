<script lang="ts">
  import Dialog from '../components/Dialog.svelte';
  import { t } from '../lib/i18n';
  import { comboLabel } from '../lib/keys';
  import { keys } from './shortcuts';

  let { onclose }: { onclose: () => void } = $props();

  const shortcuts = $derived<[action: string, combo: string][]>([
    [t('New chat'), keys.newChat],
    [t('Search'), keys.search],
    [t('Open or hide quick chats'), keys.quickChat],
    [t('Show or hide the sidebar'), keys.sidebar],
    [t('Previous chat'), keys.previousChat],
    [t('Next chat'), keys.nextChat],
    [t('Go to the message box'), keys.focusComposer],
    [t('Send'), 'Enter'],
    [t('New line'), 'Shift+Enter'],
    [t('Edit your last message'), keys.editLast],
    [t('Stop the reply'), keys.stop],
    [t('Undo a move, an archiving or a delete'), keys.undo],
    [t('Show this list'), keys.help],
  ]);
</script>

<Dialog title={t('Keyboard shortcuts')} {onclose}>
  <dl>
    {#each shortcuts as [action, combo] (combo)}
      <dt>{action}</dt>
      <dd dir="ltr">
        {#each comboLabel(combo).split(' ') as key (key)}<kbd>{key}</kbd>{/each}
      </dd>
    {/each}
  </dl>
</Dialog>

<style>
  dl {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 0.6rem 1rem;
    margin: 0;
    font-size: var(--text-sm);
  }

  dd {
    display: flex;
    align-items: center;
    justify-content: flex-end;
    gap: 0.25rem;
    margin: 0;
  }
</style>
