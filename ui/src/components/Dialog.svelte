<!-- @component A modal dialog, open for as long as it is mounted. With `onsubmit` its content is a form.
  Escape and the close button ask before they drop typed text. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { onMount, type Snippet } from 'svelte';
  import { t } from '../lib/i18n';
  import Button from './Button.svelte';
  import IconButton from './IconButton.svelte';
  import { TypedText } from './typedText';

  interface Props {
    title: string;
    wide?: boolean;
    /** Fills most of the window, and leaves scrolling to its content. */
    full?: boolean;
    onclose: () => void;
    onsubmit?: () => void;
    children: Snippet;
    actions?: Snippet;
  }

  let { title, wide, full, onclose, onsubmit, children, actions }: Props = $props();

  const id = $props.id();
  const typed = new TypedText();
  let dialog: HTMLDialogElement;
  /** While it asks whether to drop the text: where the focus was. */
  let asking = $state.raw<{ focused: HTMLElement | null }>();

  onMount(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    // The browser gives focus back when a dialog is closed, but not when it is removed.
    // Word of a close comes a frame late, and by then the focus may have moved on.
    return () => dialog.open && opener?.focus();
  });

  function submit(event: SubmitEvent) {
    event.preventDefault();
    // A form with `actions` closes once it is saved. Any other stays open, with what it has submitted.
    if (!actions) typed.accept();
    onsubmit?.();
  }

  function dismiss() {
    if (!typed.present) onclose();
    else if (asking) keepEditing();
    else asking = { focused: document.activeElement as HTMLElement | null };
  }

  function keepEditing() {
    asking?.focused?.focus();
    asking = undefined;
  }

  function oncancel(event: Event) {
    if (event.target !== dialog || !event.cancelable || !typed.present) return;
    event.preventDefault();
    dismiss();
  }

  // A browser lets a page refuse only one Escape in a row, and closes the dialog at the next.
  function closed() {
    if (typed.present) dialog.showModal();
    dismiss();
  }
</script>

<dialog
  bind:this={dialog}
  class={{ wide, full }}
  aria-labelledby={id}
  {oncancel}
  onclose={closed}
  onfocusin={typed.note}
  oninput={() => (asking = undefined)}
>
  <svelte:element this={onsubmit ? 'form' : 'div'} class="stack" onsubmit={submit}>
    <h2 {id}>{title}</h2>
    {@render children()}
    {#if asking}
      <div class="row actions" role="group" aria-labelledby="{id}-question">
        <p id="{id}-question">{t('Discard what you typed?')}</p>
        <div class="row">
          <Button onclick={keepEditing} {@attach (button: HTMLElement) => button.focus()}>
            {t('Keep editing')}
          </Button>
          <Button variant="danger" onclick={onclose}>{t('Discard')}</Button>
        </div>
      </div>
    {:else if actions}
      <div class="row actions">{@render actions()}</div>
    {/if}
  </svelte:element>
  <span class="close"><IconButton icon={X} label={t('Close')} onclick={dismiss} /></span>
</dialog>

<style>
  dialog {
    width: 28rem;
    max-width: calc(100vw - 1.5rem);
    padding: 1.4rem;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
    box-shadow: var(--shadow-lg);
    color: inherit;
    overflow-wrap: anywhere;
    scroll-padding-bottom: 5rem;
    animation: rise 0.14s ease-out;
  }

  .wide {
    width: 40rem;
  }

  .full {
    width: 92rem;
    height: 60rem;
    max-height: calc(100dvh - 1.5rem);
    padding-inline: clamp(0.6rem, 2vw, 1.4rem);
    padding-bottom: clamp(0.6rem, 2vw, 1.4rem);
  }

  .full > .stack {
    height: 100%;
  }

  dialog::backdrop {
    background: var(--backdrop);
  }

  h2 {
    padding-inline-end: 2rem;
    font-size: var(--text-lg);
  }

  .close {
    position: absolute;
    top: 1rem;
    inset-inline-end: 1rem;
  }

  /* In a form that is taller than the screen, the way out stays in view. */
  .actions {
    position: sticky;
    bottom: -1.4rem;
    flex-wrap: wrap;
    justify-content: flex-end;
    margin: -0.5rem -1.4rem -1.4rem;
    padding: 0.75rem 1.4rem 1.1rem;
    background: var(--bg-raised);
  }

  .actions p {
    flex: auto;
    font-size: var(--text-sm);
    font-weight: 500;
  }
</style>
