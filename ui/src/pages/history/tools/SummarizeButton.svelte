<!-- @component For admins: has the model write a chat's insights now. -->
<script lang="ts">
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import Button from '../../../components/Button.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { pb, slowRequest, type Session } from '../../../lib/api';
  import { t } from '../../../lib/i18n';

  let { session, ondone }: { session: Session; ondone?: (session: Session) => void } = $props();

  let busy = $state(false);

  function summarize() {
    busy = true;
    pb.send<Session>(`/api/chat/sessions/${session.id}/summarize`, { method: 'POST', ...slowRequest() })
      .then(ondone, toastError)
      .finally(() => (busy = false));
  }
</script>

<Button small icon={Sparkles} {busy} onclick={summarize}>{busy ? t('Summarizing…') : t('Summarize')}</Button>
