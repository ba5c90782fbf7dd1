<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import type { Snippet } from 'svelte';
  import IconButton from '../components/IconButton.svelte';
  import Lazy from '../components/Lazy.svelte';
  import { toast, toastError } from '../components/toast.svelte';
  import { prepareAttachment, type Attachment } from '../lib/attachments';
  import { SinglePress } from '../lib/doublePress.svelte';
  import { t } from '../lib/i18n';
  import { hasVirtualKeyboard, isCombo, isSendKey } from '../lib/keys';
  import { keys } from '../shell/shortcuts';
  import type { Draft } from '../sync/drafts.svelte';
  import Attachments from './Attachments.svelte';
  import GrowingText from './GrowingText.svelte';
  import LocalFile from './LocalFile.svelte';
  import RemovableFile from './RemovableFile.svelte';

  interface Props {
    draft: Draft;
    placeholder: string;
    onsend: () => void;
    /** Set while there is a reply to stop. */
    onstop?: () => void;
    oneditlast: () => void;
    children: Snippet;
  }

  let { draft, placeholder, onsend, onstop, oneditlast, children }: Props = $props();

  const maxFiles = 10;
  // Stop appears where Send was, and must not take the second half of a double press.
  const press = new SinglePress();
  let area: GrowingText;
  let box = $state<HTMLTextAreaElement>();
  let picker: HTMLInputElement;
  let preparing = $state(0);
  const canSend = $derived(!draft.empty && !preparing);

  /** The code for saved prompts is fetched at the first slash. */
  let prompts = $state<'loading' | 'ready' | 'failed'>();
  $effect(() => {
    if (/^\/\S*$/.test(draft.text)) prompts ??= 'loading';
    else if (prompts !== 'ready') prompts = undefined;
  });

  // Each chat that opens gets the focus, unless that would raise a keyboard over it.
  $effect(() => {
    if (draft && !hasVirtualKeyboard()) area.focus();
  });

  export async function attach(files: File[]) {
    const into = draft;
    preparing++;
    for (const file of files) {
      try {
        const prepared = await prepareAttachment(file);
        if (into.files.length >= maxFiles)
          toast(t('A message takes up to {count} files.', { count: maxFiles }), { error: true });
        else await into.update({ files: [...into.files, prepared] });
      } catch (error) {
        toastError(error);
      }
    }
    preparing--;
  }

  function detach(file: Attachment) {
    draft.update({ files: draft.files.filter((other) => other !== file) }).catch(toastError);
    area.focus();
  }

  function onsubmit(event?: Event) {
    event?.preventDefault();
    if (canSend) onsend();
    area.focus();
  }

  function stop() {
    press.run(() => onstop?.());
    area.focus();
  }

  function onkeydown(event: KeyboardEvent) {
    if (isSendKey(event)) {
      // It is not yet known whether this is a prompt's command or a message.
      if (prompts === 'loading') event.preventDefault();
      else onsubmit(event);
    } else if (isCombo(event, keys.editLast) && draft.empty) {
      event.preventDefault();
      oneditlast();
    }
  }

  function onpaste(event: ClipboardEvent) {
    const data = event.clipboardData;
    // Office programs put a picture of the selection beside its text, and the text is what was meant.
    if (!data?.files.length || (data.types.includes('text/html') && data.types.includes('text/plain')))
      return;
    event.preventDefault();
    attach([...data.files]);
  }

  function onchange() {
    attach([...(picker.files ?? [])]);
    picker.value = '';
  }
</script>

<div class="composer">
  {#if box && prompts && prompts !== 'failed'}
    <Lazy
      load={() => import('./prompts/SlashPrompts.svelte')}
      {draft}
      {box}
      onsend={onsubmit}
      onready={() => (prompts = 'ready')}
      onclose={() => (prompts = 'failed')}
    />
  {/if}
  <form {onsubmit}>
    {#if draft.files.length}
      <Attachments>
        {#each draft.files as file (file)}
          <RemovableFile name={file.name} onremove={() => detach(file)}><LocalFile {file} /></RemovableFile>
        {/each}
      </Attachments>
    {/if}
    <div class="text">
      <GrowingText
        bind:this={area}
        bind:area={box}
        bind:value={() => draft.text, (text) => draft.update({ text }).catch(toastError)}
        aria-label={t('Message')}
        data-composer
        {placeholder}
        {onkeydown}
        {onpaste}
      />
    </div>
    <div class="row tools">
      <input bind:this={picker} type="file" multiple hidden {onchange} />
      <IconButton icon={Paperclip} label={t('Attach files')} onclick={() => picker.click()} />
      {@render children()}
      <span class="row end">
        {#if onstop}
          <button
            type="button"
            class="round stop"
            aria-label={t('Stop')}
            title={t('Stop')}
            aria-disabled={press.busy}
            onclick={stop}
          ></button>
        {/if}
        {#if !onstop || !draft.empty}
          <button
            class="round"
            aria-label={t('Send')}
            title={t('Send')}
            disabled={!canSend}
            onclick={() => press.hold()}
          >
            <ArrowUp size={18} />
          </button>
        {/if}
      </span>
    </div>
  </form>
</div>

<style>
  .composer {
    position: relative;
  }

  form {
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
    box-shadow: var(--shadow-sm);
  }

  form:has(:global(textarea:focus)) {
    border-color: var(--accent);
  }

  .text {
    padding: 0.8rem 1rem 0.2rem;
    --max-height: 8lh;
  }

  @media (pointer: coarse) {
    .text {
      --max-height: 4lh;
    }
  }

  .tools {
    gap: 0;
    padding: 0.3rem 0.5rem 0.5rem;
  }

  .end {
    margin-inline-start: auto;
  }

  .round {
    display: grid;
    place-items: center;
    width: var(--control);
    height: var(--control);
    border-radius: 50%;
    background: var(--accent);
    color: var(--on-accent);
  }

  .stop {
    background: var(--text);
  }

  .stop::before {
    width: 0.7rem;
    height: 0.7rem;
    border-radius: 2px;
    background: var(--bg);
    content: '';
  }
</style>
