<script lang="ts" module>
  export interface LabelProps {
    label: string;
    hideLabel?: boolean;
    hint?: string;
    error?: string;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { revealInDialog } from './revealInDialog';

  /** `control` gets the attributes that tie it to its label and note. */
  let { label, hideLabel, hint, error, control }: LabelProps & { control: Snippet<[object]> } = $props();

  const id = $props.id();
  const note = $derived(error || hint);
</script>

<div {@attach !!error && revealInDialog}>
  <label for={id} class={{ 'visually-hidden': hideLabel }}>{label}</label>
  {@render control({
    id,
    class: 'input',
    'aria-invalid': error ? true : undefined,
    'aria-describedby': note ? `${id}-note` : undefined,
  })}
  {#if note}<p id="{id}-note" class={{ error }} role={error ? 'alert' : undefined}>{note}</p>{/if}
</div>

<style>
  div {
    display: flex;
    flex-direction: column;
    gap: 0.3rem;
    min-width: 0;
  }

  div :global(.input:disabled) {
    background-color: var(--bg-sunken);
    color: var(--text-muted);
    opacity: 1;
  }

  label {
    font-size: var(--text-sm);
    font-weight: 500;
  }

  p {
    color: var(--text-muted);
    font-size: 0.8125rem;
  }

  .error {
    color: var(--danger);
  }
</style>
