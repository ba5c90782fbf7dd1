<!-- @component The prompts that fit a typed command. The focus stays in the message box, whose keys steer the list. -->
<script lang="ts">
  import { on } from 'svelte/events';
  import { auth, type Prompt } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import { isComposing, isSendKey } from '../../lib/keys';
  import { sync } from '../../sync';
  import { useRecords } from '../../sync/query.svelte';
  import { matching } from './matching';

  interface Props {
    typed: string;
    box: HTMLTextAreaElement;
    onchoose: (prompt: Prompt) => void;
    /** Sends what was typed as it is, since it is no prompt's command. */
    onsend: () => void;
    ondismiss: () => void;
  }

  let { typed, box, onchoose, onsend, ondismiss }: Props = $props();

  const id = $props.id();
  const stored = useRecords<Prompt>('prompts');
  let cached = $state.raw<Prompt[]>([]);
  sync.cache.prompts().then((copy = []) => (cached = copy));

  const matches = $derived(matching(stored.data ?? cached, typed, auth.user?.id ?? ''));
  // These two hold for the text at which they were set.
  let moved = $state.raw<{ typed: string; to: string }>();
  let enteredEarly = $state<string>();
  const active = $derived(matches.find(({ id }) => moved?.typed === typed && id === moved.to) ?? matches[0]);
  const optionId = (prompt: Prompt) => `${id}-${prompt.id}`;

  $effect(() => {
    if (stored.data) sync.cache.savePrompts(stored.data);
  });
  $effect(() => {
    if (enteredEarly !== typed) enteredEarly = undefined;
    else if (!stored.loading) enter();
  });
  $effect(() => on(box, 'keydown', onkeydown));
  $effect(() => {
    if (!active) return;
    const links = {
      'aria-autocomplete': 'list',
      'aria-controls': id,
      'aria-activedescendant': optionId(active),
    };
    for (const [name, value] of Object.entries(links)) box.setAttribute(name, value);
    document.getElementById(optionId(active))?.scrollIntoView({ block: 'nearest' });
    return () => Object.keys(links).forEach((name) => box.removeAttribute(name));
  });

  function enter() {
    enteredEarly = undefined;
    if (active) onchoose(active);
    else if (stored.loading) enteredEarly = typed;
    else onsend();
  }

  function move(by: number) {
    moved = { typed, to: matches.at((matches.indexOf(active!) + by) % matches.length)!.id };
  }

  function actionOf(event: KeyboardEvent): (() => void) | undefined {
    if (isComposing(event) || event.shiftKey) return undefined;
    if (event.key === 'Escape') return ondismiss;
    if (!active) return isSendKey(event) ? enter : undefined;
    return { Enter: enter, Tab: enter, ArrowDown: () => move(1), ArrowUp: () => move(-1) }[event.key];
  }

  function onkeydown(event: KeyboardEvent) {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
</script>

{#if active || stored.error || (!typed && stored.data)}
  <div class="prompts">
    {#if active}
      <ul {id} role="listbox" aria-label={t('Prompts')} tabindex="0">
        {#each matches as prompt (prompt.id)}
          <!-- svelte-ignore a11y_click_events_have_key_events (the message box takes the keys) -->
          <li
            id={optionId(prompt)}
            role="option"
            aria-selected={prompt === active}
            onmousedown={(event) => event.preventDefault()}
            onclick={() => onchoose(prompt)}
          >
            <strong class="truncate">/{prompt.command}</strong>
            <span class="muted truncate">{prompt.title || prompt.content.slice(0, 200)}</span>
            {#if prompt.owner !== auth.user?.id}<span class="badge">{t('Shared')}</span>{/if}
          </li>
        {/each}
      </ul>
    {/if}
    <p class="row muted">
      <span role="status">
        {#if stored.error && active}
          {t('These are the prompts that this device last saw.')}
        {:else if stored.error}
          {stored.error}
        {:else if !active}
          {t('You have no saved prompts yet.')}
        {/if}
      </span>
      <a href={withBase('/settings/prompts')}>{t('Manage prompts')}</a>
    </p>
  </div>
{/if}

<style>
  .prompts {
    position: absolute;
    inset-inline: 0;
    bottom: calc(100% + 0.4rem);
    z-index: 2;
    padding: 0.3rem;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
    box-shadow: var(--shadow-lg);
  }

  ul {
    max-height: min(16rem, 28dvh);
    margin: 0;
    padding: 0;
    overflow-y: auto;
    list-style: none;
  }

  li {
    display: flex;
    align-items: center;
    gap: 0.6rem;
    min-height: var(--control);
    padding: 0 0.7rem;
    border-radius: var(--radius);
    font-size: var(--text-sm);
    cursor: pointer;
  }

  li:hover,
  [aria-selected='true'] {
    background: var(--bg-hover);
  }

  [aria-selected='true'] strong {
    color: var(--accent);
  }

  strong {
    flex: none;
    max-width: 60%;
    font-weight: 500;
  }

  li .muted,
  p span {
    flex: 1;
  }

  p {
    padding: 0.4rem 0.7rem;
    font-size: var(--text-xs);
  }

  a {
    flex: none;
  }
</style>
