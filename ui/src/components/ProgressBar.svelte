<script lang="ts">
  import { t } from '../lib/i18n';

  interface Props {
    done?: number;
    /** Without a total, the bar shows only that something goes on. */
    total?: number;
    /** The id of the text that names the bar. */
    labelledBy?: string;
  }

  let { done, total, labelledBy }: Props = $props();
</script>

<progress
  aria-label={t('Progress')}
  aria-labelledby={labelledBy}
  {...total ? { max: total, value: done } : {}}
></progress>

<style>
  progress {
    width: 100%;
    height: 0.375rem;
    overflow: hidden;
    border: 0;
    border-radius: var(--radius-lg);
    background: var(--border);
  }

  progress::-webkit-progress-bar {
    background: none;
  }

  progress::-webkit-progress-value {
    background: var(--accent);
  }

  progress:not(:indeterminate)::-moz-progress-bar {
    background: var(--accent);
  }
</style>
