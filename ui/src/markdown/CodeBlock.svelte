<script lang="ts">
  import { untrack } from 'svelte';
  import CodeText from './CodeText.svelte';
  import { codeTools } from './lazy';

  interface Props {
    code: string;
    /** Whatever follows the opening fence. Its first word names the language. */
    info: string;
    /** More code is on its way, so there is nothing to draw or run yet. */
    growing: boolean;
  }

  let { code, info, growing }: Props = $props();

  const language = $derived(info.split(/[\s:]/, 1)[0] ?? '');
  const grew = untrack(() => growing);
  const Tools = $derived(codeTools()?.default);
  let textHidden = $state(false);
</script>

<div class="code-block">
  {#if Tools}
    <Tools {code} {info} {language} {growing} {grew} onhidetext={(hidden) => (textHidden = hidden)} />
  {:else}
    <div class="code-bar"><span class="truncate">{info}</span></div>
  {/if}
  {#if !textHidden}<CodeText {code} {language} />{/if}
</div>
