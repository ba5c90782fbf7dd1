<script lang="ts">
  import { toFile, type Attachment } from '../lib/attachments';
  import FileTile from './FileTile.svelte';

  let { file }: { file: Attachment } = $props();

  let picture = $state<string>();

  $effect(() => {
    if (!file.type.startsWith('image/')) return;
    const url = (picture = URL.createObjectURL(toFile(file)));
    return () => URL.revokeObjectURL(url);
  });
</script>

<FileTile name={file.name} {picture} />
