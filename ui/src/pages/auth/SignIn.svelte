<script lang="ts">
  import { onMount } from 'svelte';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import GuestPage from './GuestPage.svelte';
  import { setupRequired } from './setupRequired';
  import { SignInFlow } from './signInFlow.svelte';
  import SignInForm from './SignInForm.svelte';

  const flow = new SignInFlow();

  async function prepare() {
    if (await setupRequired()) router.go('/setup', { replace: true });
    else await flow.loadMethods();
  }

  // If the server is away, the form is still there, and submitting it says so.
  onMount(() => void prepare().catch(() => {}));
</script>

<GuestPage title={t('Sign in to Chatkeep')} lead={t('Your chats are where you left them.')}>
  <SignInForm {flow} />
</GuestPage>
