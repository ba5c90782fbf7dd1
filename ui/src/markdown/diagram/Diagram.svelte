<!-- @component A Mermaid diagram. It is shown as an image, in which a browser runs no script and loads nothing. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { t } from '../../lib/i18n';
  import { theme } from '../../lib/theme.svelte';
  import { draw } from './draw';
  import type { Drawing, Failure } from './drawing';

  interface Props {
    source: string;
    /** Leaves the picture out, while the reader looks at the source. */
    hidden: boolean;
    ondrawn: (drawing: Drawing) => void;
  }

  let { source, hidden, ondrawn }: Props = $props();

  const systemIsDark = new MediaQuery('prefers-color-scheme: dark');
  const phone = new MediaQuery('max-width: 36rem');
  const dark = $derived(theme.value === 'system' ? systemIsDark.current : theme.value === 'dark');
  const text = $derived(source);
  /** The last one stays until the next is there, so a change of theme moves nothing. */
  let drawing = $state.raw<Drawing>();
  let tries = $state(0);

  $effect(() => {
    void tries;
    const left = new AbortController();
    draw({ source: text, dark, narrow: phone.current }, left.signal).then((drawn) => {
      if (drawn) untrack(() => ondrawn((drawing = drawn)));
    });
    return () => left.abort();
  });

  const description = $derived(
    [...text.matchAll(/^[ \t]*acc(?:Title|Descr)[ \t]*:(.*)/gm)].map((line) => line[1]!.trim()).join('. '),
  );

  function explain({ failure }: Failure): string {
    switch (failure) {
      case 'invalid':
        return t('This diagram has an error, so its source is shown.');
      case 'tooLarge':
        return t('This diagram is too large to draw, so its source is shown.');
      case 'tooSlow':
        return t('This diagram took too long to draw, so its source is shown.');
      case 'notLoaded':
        return t('The diagram did not load. You may be offline, or Chatkeep has been updated.');
    }
  }

  // Unlike a blob's address, this one has an origin of its own if the image is opened in a tab.
  const addressOf = (svg: string) =>
    `data:image/svg+xml,${encodeURIComponent(svg.replace(/\p{Surrogate}/gu, '\ufffd'))}`;
</script>

{#if drawing && 'failure' in drawing}
  <p class="code-note" role="note">
    {explain(drawing)}
    {#if drawing.detail}<span lang="en" dir="ltr">{drawing.detail}</span>{/if}
    {#if drawing.failure === 'tooSlow' || drawing.failure === 'notLoaded'}
      <button type="button" onclick={() => tries++}>{t('Try again')}</button>
    {/if}
  </p>
{:else if drawing && !hidden}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a wide diagram scrolls, also by keyboard) -->
  <div tabindex="0">
    <img
      src={addressOf(drawing.svg)}
      alt={description || t('Diagram')}
      style:--width="{drawing.width}px"
      style:aspect-ratio="{drawing.width} / {drawing.height}"
    />
  </div>
{/if}

<style>
  span {
    display: block;
  }

  div {
    padding: 0.5rem 0.9rem 1rem;
    overflow-x: auto;
    border-radius: var(--radius);
    outline-offset: -2px;
  }

  /* It shrinks to fit for as long as its labels can be read. */
  div img {
    display: block;
    width: clamp(var(--width) * 0.7, 100%, var(--width));
    max-width: none;
    margin-inline: auto;
    border-radius: 0;
  }
</style>
