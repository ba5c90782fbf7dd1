<script lang="ts">
  import ImageIcon from '@lucide/svelte/icons/image';

  let { src, alt, title }: { src: string; alt: string; title?: string } = $props();

  // Fetching an image tells its host whatever the model put in the address, so the reader has to ask.
  // Consent is for one address: it does not pass to another image that takes this place.
  let allowed = $state<string>();
  let failed = $state<string>();

  const caption = $derived([alt, title].filter(Boolean).join(' · '));
  const host = $derived(URL.canParse(src) ? new URL(src).host : '');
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
      {failed === src ? 'Could not load' : 'Load'} image{host && ` from ${host}`}{caption && `: ${caption}`}
    </span>
  </button>
{/if}
