<script lang="ts">
  import { untrack } from 'svelte';
  import Button from '../components/Button.svelte';
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import { isCombo, isSendKey } from '../lib/keys';
  import { replyingAgent, send } from '../sync/actions';
  import Attachments from './Attachments.svelte';
  import { downloadFile, fileOfMessage } from './files';
  import GrowingText from './GrowingText.svelte';
  import type { MessageProps } from './Message.svelte';
  import { missingFiles } from './MessageFiles.svelte';
  import RemovableFile from './RemovableFile.svelte';
  import StoredFile from './StoredFile.svelte';

  let { item, conversation, onclose }: Omit<MessageProps, 'readonly'> & { onclose: () => void } = $props();

  const { edits, removedFiles } = untrack(() => conversation.notes);
  let content = $state(untrack(() => edits.get(item.id) ?? item.content));
  let removed = $state.raw(untrack(() => removedFiles.get(item.id) ?? []));
  let area: GrowingText;
  let busy = $state(false);
  const kept = $derived(item.files.filter((name) => !removed.includes(name)));
  const missing = $derived(missingFiles(item));
  const empty = $derived(!content.trim() && !kept.length);

  function remove(name: string) {
    removed = [...removed, name];
    removedFiles.set(item.id, removed);
    edits.set(item.id, content);
    area.focus();
  }

  async function submit() {
    if (busy || empty) return;
    busy = true;
    try {
      // The row can come to show another version while the files are fetched.
      const [chat, replaces, agent] = [conversation, item.id, replyingAgent(conversation)];
      const files = await Promise.all(kept.map((name) => downloadFile(fileOfMessage(item, name))));
      await send(chat, { content, files, agent, replaces });
      edits.set(replaces);
      removedFiles.set(replaces);
      onclose();
    } catch (error) {
      toastError(error);
    }
    busy = false;
  }

  function onkeydown(event: KeyboardEvent) {
    if (isSendKey(event)) submit();
    else if (isCombo(event, 'Escape')) onclose();
    else return;
    event.preventDefault();
  }
</script>

<div class="editor">
  {#if kept.length}
    <div class="files">
      <Attachments>
        {#each kept as name (name)}
          {const file = $derived(fileOfMessage(item, name))}
          <RemovableFile name={file.label} onremove={() => remove(name)}>
            <StoredFile {file} />
          </RemovableFile>
        {/each}
      </Attachments>
    </div>
  {/if}
  <GrowingText
    bind:this={area}
    bind:value={content}
    aria-label={t('Edit message')}
    {onkeydown}
    oninput={({ currentTarget }) => edits.set(item.id, currentTarget.value)}
    {@attach (area: HTMLElement) => area.focus()}
  />
  {#if missing.length}
    <p class="muted" role="note">
      {t('Not stored here, so left out of the new version: {names}', { names: missing.join(', ') })}
    </p>
  {/if}
  <div class="row">
    <span class="muted">{t('The original stays, as another branch.')}</span>
    <div class="row">
      <Button small variant="ghost" onclick={onclose}>{t('Cancel')}</Button>
      <Button small variant="primary" {busy} disabled={empty} onclick={submit}>{t('Save and send')}</Button>
    </div>
  </div>
</div>

<style>
  .editor {
    margin-bottom: 1rem;
    padding-block: 0.75rem;
    padding-inline: 1rem 0.75rem;
    border: 1px solid var(--accent);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
    --max-height: 50dvh;
  }

  .files {
    margin-block: -0.75rem 0.6rem;
    margin-inline: -1rem -0.75rem;
  }

  .editor > .row {
    flex-wrap: wrap;
    justify-content: flex-end;
    margin-top: 0.5rem;
  }

  p {
    margin-top: 0.5rem;
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }

  span {
    flex: 1 0 auto;
    font-size: var(--text-xs);
  }
</style>
