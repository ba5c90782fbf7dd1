<script lang="ts">
  import Hand from '@lucide/svelte/icons/hand';
  import { t } from '../lib/i18n';
</script>

<span role="img" aria-label={t('Waiting for approval')} title={t('Waiting for approval')}>
  <Hand size={15} color="var(--warning)" />
</span>

<style>
  span {
    display: flex;
    margin-inline: 0.2rem 0.3rem;
  }
</style>
