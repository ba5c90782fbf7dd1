<script lang="ts">
  import { toastError } from '../components/toast.svelte';
  import { t } from '../lib/i18n';
  import Section from '../pages/settings/Section.svelte';
  import { notificationsAreOn, obstacle, setNotifications } from './permission';

  const id = $props.id();
  let on = $state(notificationsAreOn());
  let why = $state(obstacle());

  // Another tab, or the browser's own settings, can change either.
  function readAgain() {
    on = notificationsAreOn();
    why = obstacle();
  }

  const explanation = $derived.by(() => {
    switch (why) {
      case 'insecure':
        return t('Browsers show notifications only over HTTPS. The tab is marked all the same.');
      case 'unsupported':
        return t('This browser has no notifications. On an iPhone, add Chatkeep to the Home Screen first.');
      case 'blocked':
        return t(
          'This browser blocks notifications from Chatkeep. Allow them in its settings for this site.',
        );
      default:
        return t('A notification names the chat, and holds nothing of the reply. The tab has to stay open.');
    }
  });
</script>

<svelte:window onfocus={readAgain} onstorage={readAgain} />

<Section title={t('Notifications')} lead={t('For this browser only.')}>
  <div class="card">
    <label class="row">
      <input
        type="checkbox"
        bind:checked={on}
        disabled={!!why}
        aria-describedby={id}
        onchange={() => setNotifications(on).catch(toastError).finally(readAgain)}
      />
      {t('Notify me when a reply ends or a tool waits in a hidden tab')}
    </label>
    <p {id} class="muted" role="status">{explanation}</p>
  </div>
</Section>

<style>
  label {
    margin-bottom: 0.4rem;
    font-size: var(--text-sm);
    font-weight: 500;
  }

  input {
    flex: none;
  }
</style>
