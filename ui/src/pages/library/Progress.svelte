<script lang="ts">
  import type { Snippet } from 'svelte';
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
  <progress aria-labelledby={id} value={done} max={total}></progress>
</div>

<style>
  .stack {
    gap: 0.4rem;
  }
  .row {
    justify-content: space-between;
  }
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
  progress::-moz-progress-bar {
    background: var(--accent);
  }
</style>
