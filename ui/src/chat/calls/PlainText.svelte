<!-- @component What went to a tool or came from one. It is never read as Markdown or HTML. -->
<script lang="ts">
  let { text }: { text: string } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (long text scrolls, also by keyboard) -->
<pre tabindex="0">{text}</pre>

<style>
  pre {
    max-height: 18rem;
    margin: 0;
    padding: 0.55rem 0.75rem;
    overflow-y: auto;
    border-radius: var(--radius-sm);
    background: var(--bg-sunken);
    color: var(--text);
    font-size: 0.8125rem;
    white-space: pre-wrap;
  }
</style>
