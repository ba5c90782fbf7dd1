<script lang="ts">
  import ImageIcon from '@lucide/svelte/icons/image';
  import { t } from '../lib/i18n';

  let { src, alt, title }: { src: string; alt: string; title?: string } = $props();

  // Fetching an image tells its host whatever the model put in the address, so the reader has to ask.
  // Consent is for one address: it does not pass to another image that takes this place.
  let allowed = $state<string>();
  let failed = $state<string>();

  const caption = $derived([alt, title].filter(Boolean).join(' · '));
  const host = $derived(URL.canParse(src) ? new URL(src).host : '');
  const label = $derived.by(() => {
    if (failed === src)
      return host ? t('Could not load image from {host}', { host }) : t('Could not load image');
    return host ? t('Load image from {host}', { host }) : t('Load image');
  });
</script>

{#if failed !== src && (allowed === src || src.startsWith('data:'))}
  <img {src} {alt} {title} referrerpolicy="no-referrer" onerror={() => (failed = src)} />
{:else}
  <button
    type="button"
    class="remote-image"
    title={host && src}
    onclick={() => {
      allowed = src;
      failed = undefined;
    }}
  >
    <ImageIcon size={16} />
    <span>
      {caption ? `${label}: ${caption}` : label}
    </span>
  </button>
{/if}
