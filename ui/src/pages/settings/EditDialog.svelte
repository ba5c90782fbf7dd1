<!-- @component A form in a dialog. It closes once `save` has succeeded, and otherwise keeps what was typed. -->
<script lang="ts" generics="Field extends string">
  import type { Snippet } from 'svelte';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import type { Submission } from '../../components/submission.svelte';
  import { t } from '../../lib/i18n';

  interface Props {
    title: string;
    wide?: boolean;
    form: Submission<Field>;
    save: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
  }

  let { title, wide, form, save, onclose, children }: Props = $props();
</script>

<Dialog {title} {wide} {onclose} onsubmit={() => form.run(() => save().then(onclose))}>
  {@render children()}
  <Alert message={form.failure} />
  {#snippet actions()}
    <Button onclick={onclose}>{t('Cancel')}</Button>
    <Button type="submit" variant="primary" busy={form.busy}>{t('Save')}</Button>
  {/snippet}
</Dialog>

<style>
  /* Two fields side by side, where there is room. */
  :global(dialog .pair) {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr));
    gap: 1rem;
  }
</style>
