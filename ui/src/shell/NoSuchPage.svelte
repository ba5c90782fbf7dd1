<script lang="ts">
  import Button from '../components/Button.svelte';
  import EmptyState from '../components/EmptyState.svelte';
  import { t } from '../lib/i18n';
</script>

<EmptyState
  title={t('There is no such page')}
  message={t('The link may be wrong, or the page is for admins.')}
>
  <Button href="/" variant="primary">{t('Start a chat')}</Button>
</EmptyState>
