<!-- @component Offers the saved prompts while a draft is a slash and a word, and puts the chosen one in its place. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { toastError } from '../../components/toast.svelte';
  import { auth, type Prompt } from '../../lib/api';
  import type { Draft } from '../../sync/drafts.svelte';
  import { blanksOf, fill, variablesAt } from './blanks';
  import BlanksDialog from './BlanksDialog.svelte';
  import { typedCommand } from './matching';
  import PromptList from './PromptList.svelte';

  interface Props {
    draft: Draft;
    box: HTMLTextAreaElement;
    onsend: () => void;
    onready: () => void;
    /** For `Lazy`, which calls it if this does not load. */
    onclose?: () => void;
  }

  let { draft, box, onsend, onready }: Props = $props();

  let dismissed = $state(false);
  let asking = $state.raw<{ prompt: Prompt; blanks: string[] }>();
  const typed = $derived(typedCommand(draft.text));

  onMount(() => onready());
  $effect(() => {
    if (typed === undefined) dismissed = false;
  });

  const variables = () => variablesAt(new Date(), auth.user!, navigator.language);

  function choose(prompt: Prompt) {
    const known = variables();
    const blanks = blanksOf(prompt.content).filter((name) => !known.has(name));
    if (blanks.length) asking = { prompt, blanks };
    else insert(prompt, []);
  }

  function insert({ content }: Prompt, answers: [string, string][]) {
    // Another tab may have written in this draft while the blanks were being filled in.
    const kept = typed === undefined && draft.text ? `${draft.text}\n\n` : '';
    draft.update({ text: kept + fill(content, new Map([...variables(), ...answers])) }).catch(toastError);
    asking = undefined;
    box.focus();
  }
</script>

{#if asking}
  {const { prompt, blanks } = $derived(asking)}
  <BlanksDialog
    title={prompt.title || `/${prompt.command}`}
    {blanks}
    onfill={(answers) => insert(prompt, answers)}
    onclose={() => (asking = undefined)}
  />
{:else if typed !== undefined && !dismissed}
  <PromptList {typed} {box} onchoose={choose} {onsend} ondismiss={() => (dismissed = true)} />
{/if}
