<script lang="ts">
  import Page from '../../components/Page.svelte';
  import Charts from './charts/Charts.svelte';
  import InsightsPanel from './tools/InsightsPanel.svelte';
</script>

<Page title="Overview" wide>
  <Charts />
  <InsightsPanel />
</Page>
