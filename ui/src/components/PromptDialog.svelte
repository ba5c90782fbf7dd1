<!-- @component Asks for one piece of text, and stays open with the cause when saving it fails. -->
<script lang="ts">
  import { errorMessage } from '../lib/api';
  import { t } from '../lib/i18n';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import Field from './Field.svelte';

  interface Props {
    title: string;
    label: string;
    value: string;
    hint?: string;
    rows?: number;
    required?: boolean;
    save: (value: string) => Promise<unknown>;
    onclose: () => void;
  }

  let { title, value: initial, save, onclose, ...field }: Props = $props();

  // svelte-ignore state_referenced_locally (a change from elsewhere must not overwrite what is being typed)
  let value = $state(initial);
  let error = $state('');
  let busy = $state(false);

  async function onsubmit() {
    if (busy) return;
    error = field.required && !value.trim() ? t('This cannot be blank.') : '';
    if (error) return;
    busy = true;
    await save(value.trim()).then(onclose, (cause) => (error = errorMessage(cause)));
    busy = false;
  }
</script>

<Dialog {title} {onclose} {onsubmit}>
  <Field bind:value {error} {...field} onfocus={(event) => event.currentTarget.select()} />
  {#snippet actions()}
    <Button onclick={onclose}>{t('Cancel')}</Button>
    <Button type="submit" variant="primary" {busy}>{t('Save')}</Button>
  {/snippet}
</Dialog>
