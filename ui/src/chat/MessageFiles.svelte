<!-- @component A message's files, and the names of those that its source did not hand over. -->
<script lang="ts" module>
  import type { Message } from '../lib/api';

  export function missingFiles({ data }: Message): string[] {
    const named = Array.isArray(data?.attachments) ? (data.attachments as ({ name?: unknown } | null)[]) : [];
    return named.map((file) => (typeof file?.name === 'string' ? file.name : t('file')));
  }

  export const hasFiles = (message: Message) => message.files.length + missingFiles(message).length > 0;
</script>

<script lang="ts">
  import { t } from '../lib/i18n';
  import { fileOfMessage } from './files';
  import FileTile from './FileTile.svelte';
  import StoredFile from './StoredFile.svelte';

  let { message }: { message: Message } = $props();
</script>

{#each message.files as name (name)}<StoredFile file={fileOfMessage(message, name)} />{/each}
{#each missingFiles(message) as name, index (index)}
  <span class="muted" title={name}><FileTile name={t('Not stored: {name}', { name })} /></span>
{/each}
