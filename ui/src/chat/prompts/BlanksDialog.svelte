<script lang="ts">
  import { untrack } from 'svelte';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Field from '../../components/Field.svelte';
  import { t } from '../../lib/i18n';
  import { isSendKey } from '../../lib/keys';

  interface Props {
    title: string;
    blanks: string[];
    onfill: (answers: [name: string, text: string][]) => void;
    onclose: () => void;
  }

  let { title, blanks, onfill, onclose }: Props = $props();

  const answers = $state(untrack(() => blanks.map((name) => ({ name, text: '' }))));
  const submit = () => onfill(answers.map(({ name, text }) => [name, text]));

  // The fields are text areas, for what is pasted. Enter goes to the next one, and from the last it submits.
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (!isSendKey(event)) return;
    event.preventDefault();
    const fields: HTMLElement[] = [...event.currentTarget.closest('form')!.querySelectorAll('textarea')];
    const next = fields[fields.indexOf(event.currentTarget) + 1];
    if (next) next.focus();
    else submit();
  }
</script>

<Dialog {title} {onclose} onsubmit={submit}>
  {#each answers as answer (answer.name)}
    <Field label={answer.name.replaceAll('_', ' ')} rows={2} bind:value={answer.text} {onkeydown} />
  {/each}
  {#snippet actions()}
    <Button onclick={onclose}>{t('Cancel')}</Button>
    <Button type="submit" variant="primary">{t('Insert')}</Button>
  {/snippet}
</Dialog>
