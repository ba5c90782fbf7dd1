<script lang="ts">
  import PromptDialog from '../components/PromptDialog.svelte';
  import type { Session } from '../lib/api';
  import { t } from '../lib/i18n';
  import { updateChat } from '../sync/actions';

  let { session, onclose }: { session: Session; onclose: () => void } = $props();
</script>

<PromptDialog
  title={t('Rename chat')}
  label={t('Title')}
  required
  value={session.title}
  save={(title) => updateChat(session.id, { title })}
  {onclose}
/>
