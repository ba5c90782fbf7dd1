<script lang="ts">
  import LogOut from '@lucide/svelte/icons/log-out';
  import Alert from '../../components/Alert.svelte';
  import Button from '../../components/Button.svelte';
  import { Submission } from '../../components/submission.svelte';
  import { toast } from '../../components/toast.svelte';
  import { pb } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { sync } from '../../sync';
  import Section from './Section.svelte';

  const form = new Submission();

  async function signOut() {
    await pb.send('/api/chat/account/sign-out', { method: 'POST' });
    router.go('/'); // whoever signs in next starts afresh
    await sync.signOut();
    toast(t('You are signed out everywhere'));
  }
</script>

<Section
  title={t('Your devices')}
  lead={t(
    'This ends your login in every browser, this one too. Your API keys, feeds and linked messengers stay.',
  )}
>
  <Alert message={form.failure} />
  <div>
    <Button icon={LogOut} busy={form.busy} onclick={() => form.run(signOut)}>
      {t('Sign out everywhere')}
    </Button>
  </div>
</Section>
