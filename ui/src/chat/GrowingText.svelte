<!-- @component A bare text area that is as tall as its text, up to `--max-height`. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from 'svelte/elements';

  type Props = HTMLTextareaAttributes & { value: string; area?: HTMLTextAreaElement };

  let { value = $bindable(), area = $bindable(), ...rest }: Props = $props();

  /** More than fills any screen. */
  const measuredLength = 5000;

  export function focus() {
    area?.focus();
  }
</script>

<div data-copy={value.slice(0, measuredLength)}>
  <textarea bind:this={area} bind:value dir="auto" {...rest}></textarea>
</div>

<style>
  div {
    position: relative;
    max-height: var(--max-height);
    overflow: hidden;
  }

  /* An unseen copy of the text sets the height, since `field-sizing` is too new for many browsers. */
  div::after {
    display: block;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    visibility: hidden;
    content: attr(data-copy) ' ';
  }

  textarea {
    position: absolute;
    width: 100%;
    height: 100%;
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
</style>
