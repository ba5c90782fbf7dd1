<script lang="ts">
  import { withBase } from '../lib/base';

  let { size = 28 }: { size?: number } = $props();
</script>

<img src={withBase('/logo.svg')} alt="" width={size} height={size} />
