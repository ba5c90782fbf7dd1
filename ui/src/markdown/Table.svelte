<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import type { Snippet } from 'svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import type { MarkdownNode } from './tree';

  let { sections, children }: { sections: MarkdownNode[]; children: Snippet } = $props();

  const download = () => import('./download').then((module) => module.downloadTable(sections), toastError);
</script>

<table>{@render children()}</table>
<button type="button" class="table-download" onclick={download}>
  <Download size={14} />{t('Download as CSV')}
</button>
