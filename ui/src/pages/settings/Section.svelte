<!-- @component A titled part of a settings page. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    lead?: string;
    action?: Snippet;
    children: Snippet;
  }

  let { title, lead, action, children }: Props = $props();

  const id = $props.id();
</script>

<section class="stack" aria-labelledby={id}>
  <header>
    <h2 {id}>{title}</h2>
    {#if lead}<p class="muted">{lead}</p>{/if}
    {#if action}<div class="row">{@render action()}</div>{/if}
  </header>
  {@render children()}
</section>

<style>
  section {
    gap: 0.75rem;
    margin-bottom: 1rem;
  }

  header {
    display: grid;
    grid-template-columns: 1fr auto;
    align-items: center;
    row-gap: 0.15rem;
  }

  h2 {
    font-size: var(--text-md);
  }

  p {
    grid-area: 2 / 1;
  }

  div {
    grid-area: 1 / 2 / 3;
    margin-inline-start: 1.5rem;
  }

  @media (width < 36rem) {
    /* In some languages a title and its button do not fit on one line. */
    header {
      display: flex;
      flex-wrap: wrap;
      justify-content: space-between;
      gap: 0.4rem 1rem;
    }

    p {
      order: 1;
      width: 100%;
    }

    div {
      flex-wrap: wrap;
      margin: 0;
    }
  }
</style>
