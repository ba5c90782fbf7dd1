<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { t } from '../lib/i18n';
  import Button from './Button.svelte';
  import IconButton from './IconButton.svelte';
  import { toasts } from './toast.svelte';

  let region: HTMLElement;

  // Showing the popover anew lifts it above any dialog that has opened since.
  $effect(() => {
    if (toasts.shown.length) region.togglePopover(false);
    region.togglePopover(true);
  });
</script>

<div bind:this={region} class="toasts" popover="manual" aria-live="polite">
  {#each toasts.shown as toast (toast)}
    <div class={['row toast', { error: toast.error }]} role={toast.error ? 'alert' : 'status'}>
      <span>{toast.message}</span>
      {#if toast.action}
        <Button small onclick={() => toasts.act(toast)}>
          {toast.action.label}
        </Button>
      {/if}
      <IconButton icon={X} label={t('Dismiss')} small onclick={() => toasts.dismiss(toast)} />
    </div>
  {/each}
</div>

<style>
  .toasts {
    inset: calc(var(--bar) + env(safe-area-inset-top)) 0 auto;
    max-width: min(30rem, 100vw - 1.5rem);
    padding: 0;
    overflow: visible;
    border: 0;
    background: none;
    color: inherit;
  }

  /* Toasts keep clear of a quick chat's buttons: beside its overlay or, on a narrow screen, below them. */
  @media (width > 52rem) {
    :global(:root:has([role='dialog'] [data-quick-tools])) .toasts {
      inset-inline-end: 33rem;
      max-width: min(30rem, 100vw - 34.5rem);
    }
  }

  @media (max-width: 52rem) {
    :global(:root:has([data-quick-tools])) .toasts {
      top: calc(7.25rem + env(safe-area-inset-top));
    }
  }

  .toast {
    margin-bottom: 0.5rem;
    padding-block: 0.45rem;
    padding-inline: 0.9rem 0.45rem;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--bg-raised);
    box-shadow: var(--shadow-lg);
    font-size: var(--text-sm);
    animation: rise 0.14s ease-out;
  }

  span {
    flex: 1;
    overflow-wrap: anywhere;
  }

  .error {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
