<script lang="ts">
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import ChatBrowser from './ChatBrowser.svelte';
</script>

<Page title={t('Everyone’s chats')} wide><ChatBrowser scope="all" /></Page>
