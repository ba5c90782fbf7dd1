<!-- @component A secret address, ready to be copied. -->
<script lang="ts">
  import CopyButton from '../../../chat/CopyButton.svelte';

  let { url, label }: { url: string; label: string } = $props();
</script>

<div class="row">
  <input
    class="input"
    dir="ltr"
    readonly
    aria-label={label}
    value={url}
    onfocus={(event) => event.currentTarget.select()}
  />
  <CopyButton text={url} />
</div>
