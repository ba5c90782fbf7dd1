<!-- @component A picture when there is one that loads, and otherwise the file's name. -->
<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import FileText from '@lucide/svelte/icons/file-text';
  import Presentation from '@lucide/svelte/icons/presentation';
  import Sheet from '@lucide/svelte/icons/sheet';
  import { kindOf, type FileKind } from '../lib/fileKinds';
  import { t } from '../lib/i18n';

  let { name, picture, note }: { name: string; picture?: string; note?: string } = $props();

  const looks: Partial<Record<FileKind, { icon: typeof FileText; kind?: string }>> = $derived({
    pdf: { icon: FileText, kind: 'PDF' },
    document: { icon: FileText, kind: t('Document') },
    sheet: { icon: Sheet, kind: t('Spreadsheet') },
    table: { icon: Sheet },
    slides: { icon: Presentation, kind: t('Slides') },
    book: { icon: BookOpen, kind: t('E-book') },
  });
  const { icon: Icon, kind } = $derived(looks[kindOf(name) ?? 'text'] ?? { icon: FileText });
  let broken = $state<string>();
</script>

{#if picture && picture !== broken}
  <img src={picture} alt={name} onerror={() => (broken = picture)} />
{:else}
  <span class="row">
    <Icon size={18} />
    <span class="truncate words">
      {name}{#if note || kind}<small class="truncate">{note || kind}</small>{/if}
    </span>
  </span>
{/if}

<style>
  img,
  .row {
    max-width: 15rem;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--bg-raised);
  }

  img {
    display: block;
    min-width: 3rem;
    height: var(--picture-height, 9rem);
    object-fit: cover;
  }

  .row {
    height: 3rem;
    padding-block: 0;
    padding-inline: 0.75rem 1.1rem;
    font-size: var(--text-sm);
  }

  .words {
    line-height: 1.3;
    text-align: start;
  }

  small {
    display: block;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  .row :global(svg) {
    color: var(--accent);
  }
</style>
