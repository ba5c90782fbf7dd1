<!-- @component Two versions of a reply side by side, or one at a time on a phone, to choose the one to go on with. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Dialog from '../../components/Dialog.svelte';
  import { toastError } from '../../components/toast.svelte';
  import type { TranscriptItem } from '../../lib/api';
  import { SinglePress } from '../../lib/doublePress.svelte';
  import { formatNumber, t } from '../../lib/i18n';
  import { layout } from '../../shell/layout.svelte';
  import { store } from '../../sync';
  import { chooseAgent, switchBranch } from '../../sync/actions';
  import type { Conversation } from '../../sync/conversation.svelte';
  import { agentInView } from '../../sync/view';
  import { useVersion } from './useVersion.svelte';
  import Version, { authorOf } from './Version.svelte';

  interface Props {
    /** The ids of the two versions that it opens with. */
    pair: [string, string];
    conversation: Conversation;
    readonly: boolean;
    onclose: () => void;
  }

  let { pair, conversation, readonly, onclose }: Props = $props();

  const ids = $state(untrack(() => [...pair]));
  const sides = ([0, 1] as const).map((side) => useVersion(() => ({ conversation, id: ids[side]! })));
  const siblings = $derived(
    conversation.items.find((item) => item.siblings.includes(ids[0]!))?.siblings ?? [...ids],
  );
  let inFront = $state(1);
  const choosing = new SinglePress();

  function step(side: number, by: number) {
    const choices = siblings.filter((id) => id !== ids[1 - side]);
    ids[side] = choices.at((choices.indexOf(ids[side]!) + by) % choices.length)!;
  }

  async function goOnWith({ id, agent }: TranscriptItem) {
    const through = conversation.notes.subBranches.get(id);
    const isCurrent = !conversation.detached && conversation.items.some((item) => item.id === id);
    if (!isCurrent) await switchBranch(conversation, { message: id, through, linked: false });
    if (store.agent(agent) && agent !== agentInView(conversation)) await chooseAgent(conversation, agent);
    onclose();
  }
</script>

<Dialog title={t('Compare versions')} full {onclose}>
  {#if layout.narrow}
    <div class="row switch" role="group" aria-label={t('Version in view')}>
      {#each sides as { item }, side (side)}
        <!-- svelte-ignore a11y_autofocus (in a dialog; a focus ring on the other would look like the choice) -->
        <button
          type="button"
          class="row"
          aria-pressed={side === inFront}
          autofocus={side === 1}
          onclick={() => (inFront = side)}
        >
          {formatNumber(siblings.indexOf(ids[side]!) + 1)} ·
          <bdi class="truncate">{item && authorOf(item)}</bdi>
        </button>
      {/each}
    </div>
  {/if}
  <div class="sides">
    {#each sides as { item, error }, side (side)}
      <Version
        {item}
        {error}
        {conversation}
        {readonly}
        number={siblings.indexOf(ids[side]!) + 1}
        count={siblings.length}
        hidden={layout.narrow && side !== inFront}
        busy={choosing.busy}
        onstep={(by) => step(side, by)}
        onchoose={(chosen) => choosing.run(() => goOnWith(chosen)).catch(toastError)}
      />
    {/each}
  </div>
</Dialog>

<style>
  .sides {
    display: flex;
    flex: 1;
    gap: 1rem;
    min-height: 0;
  }

  .switch {
    gap: 0.2rem;
    padding: 0.2rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
  }

  button {
    flex: 1;
    justify-content: center;
    gap: 0.3em;
    min-width: 0;
    min-height: calc(var(--control) - 0.3rem);
    padding-inline: 0.5rem;
    border-radius: var(--radius-sm);
    color: var(--text-muted);
    font-size: var(--text-sm);
    font-weight: 500;
    white-space: nowrap;
  }

  [aria-pressed='true'] {
    background: var(--accent-soft);
    color: var(--accent);
  }
</style>
