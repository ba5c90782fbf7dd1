<!-- @component A field for choosing a password. It can be shown, so it need not be typed twice. -->
<script lang="ts">
  import { t } from '../lib/i18n';
  import Field from './Field.svelte';

  interface Props {
    label: string;
    value: string;
    error?: string;
  }

  let { value = $bindable(), label, error }: Props = $props();

  let shown = $state(false);
</script>

<div>
  <Field
    {label}
    {error}
    bind:value
    type={shown ? 'text' : 'password'}
    autocomplete="new-password"
    autocapitalize="off"
    spellcheck="false"
    hint={t('At least 8 characters.')}
    minlength={8}
    required
  />
  <button type="button" class="muted" onclick={() => (shown = !shown)}>
    {shown ? t('Hide') : t('Show')}
  </button>
</div>

<style>
  div {
    position: relative;
  }

  button {
    position: absolute;
    top: -0.15rem;
    inset-inline-end: 0;
    padding: 0.15rem 0.25rem;
    border-radius: var(--radius-sm);
  }

  button:hover {
    color: var(--text);
  }
</style>
