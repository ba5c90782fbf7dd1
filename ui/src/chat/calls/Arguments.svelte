<!-- @component A call's arguments, whole and by name, for a person who must judge them. -->
<script lang="ts">
  import { t } from '../../lib/i18n';
  import PlainText from './PlainText.svelte';

  let { value }: { value: unknown } = $props();

  /** A run of characters that show nothing or reorder their neighbours. */
  const invisible = /(?:(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])+/gu;
  /** Some scripts and emoji need these runs. A longer one could carry hidden text. */
  const needed = /^\ufe0f?(?:\u200c|\u200d)?$/;

  const spellOut = (run: string) =>
    Array.from(run, (one) => `\\u{${one.codePointAt(0)!.toString(16)}}`).join('');

  function asText(part: unknown): string {
    const text = typeof part === 'string' && part ? part : JSON.stringify(part, null, 2);
    return text.replace(invisible, (run) => (needed.test(run) ? run : spellOut(run)));
  }

  const named = $derived(
    typeof value === 'object' && !Array.isArray(value) ? Object.entries(value ?? {}) : undefined,
  );
</script>

{#if !named}
  <PlainText text={asText(value ?? null)} />
{:else if named.length}
  <dl>
    {#each named as [name, argument] (name)}
      <dt class="muted">{asText(name)}</dt>
      <dd><PlainText text={asText(argument)} /></dd>
    {/each}
  </dl>
{:else}
  <p class="muted">{t('No arguments.')}</p>
{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(30%) minmax(0, 1fr);
    gap: 0.3rem 0.75rem;
    margin: 0;
  }

  dt {
    padding-top: 0.5rem;
  }

  dd {
    margin: 0;
  }
</style>
