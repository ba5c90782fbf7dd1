<script lang="ts" generics="Value extends string | number">
  import type { HTMLSelectAttributes } from 'svelte/elements';
  import Labelled, { type LabelProps } from './Labelled.svelte';

  type Props = LabelProps &
    Omit<HTMLSelectAttributes, 'value'> & {
      value: Value;
      options: readonly { value: Value; label: string }[];
    };

  let { value = $bindable(), options, label, hideLabel, hint, error, ...rest }: Props = $props();
</script>

<Labelled {label} {hideLabel} {hint} {error}>
  {#snippet control(attributes)}
    <select bind:value {...attributes} {...rest}>
      {#each options as option (option.value)}
        <option value={option.value}>{option.label}</option>
      {/each}
    </select>
  {/snippet}
</Labelled>

<style>
  /* The native arrow sits against the border, and cannot be moved. */
  select {
    padding-inline-end: 2rem;
    background-image: url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E%3Cpath d='m6 9 6 6 6-6' fill='none' stroke='%237d8681' stroke-width='2'/%3E%3C/svg%3E");
    background-position: right 0.6rem center;
    background-repeat: no-repeat;
    background-size: 1rem;
    appearance: none;
  }

  select:dir(rtl) {
    background-position: left 0.6rem center;
  }
</style>
