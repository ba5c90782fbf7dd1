<!-- @component The messages that a share link would make public. -->
<script lang="ts" module>
  export interface Preview {
    head: string;
    title: string;
    messages: number;
    /** Of a long branch, only its two ends. */
    items: { position: number; role: string; excerpt: string; files: string[] }[];
  }
</script>

<script lang="ts">
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import { plural, t } from '../../../lib/i18n';

  let { preview }: { preview: Preview } = $props();

  const id = $props.id();
</script>

<div>
  <h3 {id}>
    {plural(preview.messages, '{count} message will be public', '{count} messages will be public')}
  </h3>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a long list scrolls, also by keyboard) -->
  <ol aria-labelledby={id} tabindex="0">
    {#each preview.items as { position, role, excerpt, files }, index (position)}
      {const skipped = $derived(position - 1 - (preview.items[index - 1]?.position ?? 0))}
      {#if skipped}<li class="muted">
          {plural(skipped, 'and {count} more message', 'and {count} more messages')}
        </li>{/if}
      <li>
        <strong>{role === 'user' ? t('User') : t('Assistant')}</strong>
        <span dir="auto">{excerpt}</span>
        {#each files as name, index (index)}
          <span class="file muted"><Paperclip size={12} aria-label={t('Attached')} /> {name}</span>
        {/each}
      </li>
    {/each}
  </ol>
</div>

<style>
  h3 {
    margin-bottom: 0.35rem;
    font-size: var(--text-sm);
    font-weight: 500;
  }

  ol {
    display: grid;
    gap: 0.5rem;
    max-height: 12rem;
    margin: 0;
    padding: 0.65rem 0.75rem;
    overflow-y: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    font-size: var(--text-sm);
    list-style: none;
  }

  strong {
    margin-inline-end: 0.25rem;
    font-weight: 600;
  }

  .file {
    display: flex;
    align-items: center;
    gap: 0.3rem;
  }
</style>
