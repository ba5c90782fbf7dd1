<script lang="ts">
  import { t } from '../lib/i18n';
  import Button from './Button.svelte';
  import { confirmation } from './confirm.svelte';
  import Dialog from './Dialog.svelte';

  const question = $derived(confirmation.open);
</script>

{#if question}
  <Dialog title={question.title} onclose={() => question?.answer(false)}>
    <p class="muted">{question.message}</p>
    {#snippet actions()}
      <Button onclick={() => question.answer(false)}>{t('Cancel')}</Button>
      <Button variant={question.danger ? 'danger' : 'primary'} onclick={() => question.answer(true)}>
        {question.action}
      </Button>
    {/snippet}
  </Dialog>
{/if}
