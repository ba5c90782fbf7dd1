<script lang="ts">
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import ChatBrowser from './ChatBrowser.svelte';
  import PrivateChatsNote from './PrivateChatsNote.svelte';
</script>

<Page title={t('Everyone’s chats')} wide><PrivateChatsNote /><ChatBrowser scope="all" /></Page>
