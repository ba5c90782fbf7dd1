<script lang="ts" module>
  export interface Bar {
    label: string;
    href: string;
    /** Stacked from the left. A part with a `name` shows it after its value. */
    parts: { value: number; color: string; name?: string; href?: string }[];
  }
</script>

<script lang="ts">
  import { withBase } from '../../../lib/base';
  import { formatNumber } from '../../../lib/i18n';

  let { bars }: { bars: Bar[] } = $props();

  const sum = (parts: Bar['parts']) => parts.reduce((total, { value }) => total + value, 0);
  const longest = $derived(Math.max(1, ...bars.map(({ parts }) => sum(parts))));
  const percent = (value: number) => `${(100 * value) / longest}%`;
</script>

<ul>
  {#each bars as { label, href, parts } (href)}
    <li>
      <div class="row">
        <a href={withBase(href)} class="truncate label">{label}</a>
        {#each parts as part, index (index)}
          <svelte:element
            this={part.href ? 'a' : 'span'}
            href={part.href && withBase(part.href)}
            class="muted"
          >
            {formatNumber(part.value, { notation: 'compact', maximumFractionDigits: 1 })}
            {part.name}
          </svelte:element>
        {/each}
      </div>
      <a href={withBase(href)} tabindex="-1" aria-hidden="true">
        <svg class="directional">
          {#each parts as { value, color }, index (index)}
            <rect x={percent(sum(parts.slice(0, index)))} width={percent(value)} height="100%" fill={color} />
          {/each}
        </svg>
      </a>
    </li>
  {/each}
</ul>

<style>
  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.6rem;
    margin: 0;
    padding: 0;
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
    list-style: none;
  }

  .row {
    gap: 0.75rem;
    line-height: 1.75;
  }

  a:not(:hover) {
    text-decoration: none;
  }

  .label {
    flex: 1;
    color: inherit;
  }

  svg {
    display: block;
    width: 100%;
    height: 0.4rem;
    border-radius: 1rem;
    background: var(--bg-hover);
  }
</style>
