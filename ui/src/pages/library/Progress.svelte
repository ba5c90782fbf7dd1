<script lang="ts">
  import type { Snippet } from 'svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import { t } from '../../lib/i18n';

  interface Props {
    label: string;
    done: number;
    total: number;
    action?: Snippet;
  }

  let { label, done, total, action }: Props = $props();

  const id = $props.id();
</script>

<div class="stack">
  <div class="row">
    <p {id} class="muted">{t('{label}: {done} of {total}', { label, done, total })}</p>
    {@render action?.()}
  </div>
  <ProgressBar labelledBy={id} {done} {total} />
</div>

<style>
  .stack {
    gap: 0.4rem;
  }
  .row {
    justify-content: space-between;
  }
</style>
