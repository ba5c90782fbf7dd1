<script lang="ts">
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import ChatBrowser from './ChatBrowser.svelte';
  import ExportAll from './tools/ExportAll.svelte';
  import SyncButton from './tools/SyncButton.svelte';
</script>

<Page title={t('History')} wide>
  {#snippet actions()}<SyncButton /><ExportAll small />{/snippet}
  <ChatBrowser scope="mine" />
</Page>
