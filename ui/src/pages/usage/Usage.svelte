<script lang="ts">
  import { t } from '../../lib/i18n';
  import Section from '../settings/Section.svelte';
  import Report from './Report.svelte';
</script>

<Section title={t('Usage')} lead={t('Every call to a model, at the prices that its agent had then.')}>
  <Report />
</Section>
