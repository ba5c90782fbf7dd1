<script lang="ts">
  import Hand from '@lucide/svelte/icons/hand';
</script>

<span role="img" aria-label="Waiting for approval" title="Waiting for approval">
  <Hand size={15} color="var(--warning)" />
</span>

<style>
  span {
    display: flex;
    margin-inline: 0.2rem 0.3rem;
  }
</style>
