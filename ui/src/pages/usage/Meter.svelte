<!-- @component A bar that is filled to a share between 0 and 1. Its figure must stand beside it as text. -->
<script lang="ts">
  let { share, color = 'var(--accent)' }: { share: number; color?: string } = $props();
</script>

<div aria-hidden="true">
  <span style:width="{100 * Math.min(share || 0, 1)}%" style:background={color}></span>
</div>

<style>
  div {
    display: flex;
    height: 0.4rem;
    overflow: hidden;
    border-radius: 1rem;
    background: var(--bg-hover);
  }
</style>
