<!-- @component The files of a message that is being written, each a `RemovableFile`. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { t } from '../lib/i18n';

  let { children }: { children: Snippet } = $props();
</script>

<ul class="row" aria-label={t('Attachments')}>{@render children()}</ul>

<style>
  ul {
    gap: 0.75rem;
    margin: 0;
    padding: 0.85rem 1rem 0.1rem;
    overflow-x: auto;
    list-style: none;
  }
</style>
