<!-- @component Chooses the account's language, which is saved at once. -->
<script lang="ts">
  import Select from '../../components/Select.svelte';
  import { auth, errorMessage, pb } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { languages, loadTranslations } from '../../lib/i18n/files';
  import { chooseLanguage } from '../../lib/i18n/language.svelte';
  import Section from './Section.svelte';

  const id = auth.user?.id ?? '';
  /** What has been chosen and is not saved yet. */
  let pending = $state<string>();
  let error = $state('');
  // The arrow keys make one choice after another, which must reach the server in that order.
  let saving = Promise.resolve();

  const saved = $derived(auth.user?.language ? chooseLanguage(auth.user.language, []).tag : '');
  const options = $derived([
    { value: '', label: t('Match the browser') },
    ...languages.map((tag) => ({ value: tag, label: ownName(tag) })),
  ]);

  /** People look for their language under the name that it has itself. */
  function ownName(tag: string): string {
    const name = new Intl.DisplayNames(tag, { type: 'language' }).of(tag) ?? tag;
    return name.charAt(0).toLocaleUpperCase(tag) + name.slice(1);
  }

  async function save(choice: string) {
    try {
      await loadTranslations(chooseLanguage(choice, navigator.languages).tag);
      await pb.collection('users').update(id, { language: choice });
      error = '';
    } catch (cause) {
      error = errorMessage(cause);
    }
    if (pending === choice) pending = undefined;
  }

  function choose(choice: string) {
    pending = choice;
    saving = saving.then(() => save(choice));
  }
</script>

<Section title={t('Language')} lead={t('For your account, on every device. A model wrote the translations.')}>
  <div class="card">
    <Select label={t('Language')} hideLabel {options} {error} bind:value={() => pending ?? saved, choose} />
  </div>
</Section>
