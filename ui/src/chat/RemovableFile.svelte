<!-- @component An item of `Attachments`: a file's tile, with the button that takes it out of the message. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import { t } from '../lib/i18n';

  let { name, onremove, children }: { name: string; onremove: () => void; children: Snippet } = $props();
</script>

<li>
  {@render children()}
  <button type="button" aria-label={t('Remove {name}', { name })} onclick={onremove}><X size={12} /></button>
</li>

<style>
  li {
    position: relative;
    display: flex;
    flex: none;
    --picture-height: 3rem;
  }

  button {
    position: absolute;
    top: -0.55rem;
    inset-inline-end: -0.55rem;
    display: grid;
    place-items: center;
    width: 1.5rem;
    height: 1.5rem;
    border: 2px solid var(--bg-raised);
    border-radius: 50%;
    background: var(--text);
    color: var(--bg);
  }
</style>
