<!-- @component A box that takes files by a drop or from the file picker. -->
<script lang="ts">
  import Upload from '@lucide/svelte/icons/upload';
  import type { Snippet } from 'svelte';
  import Button from '../../../components/Button.svelte';

  interface Props {
    /** The label of the button. */
    choose: string;
    accept: string;
    multiple?: boolean;
    onfile: (file: File) => void;
    onfolder: (name: string) => void;
    children: Snippet;
  }

  let { choose, accept, multiple, onfile, onfolder, children }: Props = $props();

  let picker = $state<HTMLInputElement>();
  let hovering = $state(false);

  function acceptFiles(event: DragEvent) {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    hovering = event.type === 'dragover';
    if (event.type !== 'drop') return;
    for (const item of event.dataTransfer.items) {
      const file = item.getAsFile();
      if (file && item.webkitGetAsEntry()?.isDirectory) onfolder(file.name);
      else if (file) onfile(file);
    }
  }

  function pick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    for (const file of [...(input.files ?? [])]) onfile(file);
    input.value = '';
  }
</script>

<!-- The whole window takes a drop, since the browser would open a file that missed the box. -->
<svelte:window ondragover={acceptFiles} ondrop={acceptFiles} ondragleave={() => (hovering = false)} />

<div class={['drop', { hovering }]}>
  <Upload size={26} />
  {@render children()}
  <Button variant="primary" onclick={() => picker?.click()}>{choose}</Button>
  <input bind:this={picker} type="file" {accept} {multiple} hidden onchange={pick} />
</div>

<style>
  .drop {
    display: grid;
    justify-items: center;
    gap: 0.75rem;
    padding: 2rem 1rem;
    border: 1.5px dashed var(--border-strong);
    border-radius: var(--radius-lg);
    text-align: center;
  }

  .drop > :global(svg) {
    color: var(--accent);
  }

  .hovering {
    border-color: var(--accent);
    background: var(--accent-soft);
  }
</style>
