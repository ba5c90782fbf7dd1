<script lang="ts">
  import Page from '../../components/Page.svelte';
  import { t } from '../../lib/i18n';
  import Charts from './charts/Charts.svelte';
  import PrivateChatsNote from './PrivateChatsNote.svelte';
  import InsightsPanel from './tools/InsightsPanel.svelte';
</script>

<Page title={t('Overview')} wide>
  <PrivateChatsNote />
  <Charts />
  <InsightsPanel />
</Page>
