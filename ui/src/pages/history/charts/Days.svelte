<!-- @component Chats a day, as columns stacked by channel. Columns and channels lead to their chats. -->
<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import type { Overview } from '../../../lib/api';
  import { withBase } from '../../../lib/base';
  import { formatNumber, language, plural, t } from '../../../lib/i18n';
  import { router } from '../../../lib/router.svelte';
  import { parseDate } from '../../../lib/time';
  import { channelName } from '../chats';
  import { dayAfter, runsOf, sumOf } from './figures';

  let { figures, link }: { figures: Overview; link: (filter: Record<string, string>) => string } = $props();

  const [height, top, bottom, left] = [200, 8, 176, 40];
  const labelWidth = 70;
  const hues = 6;
  const dayFormat = $derived(new Intl.DateTimeFormat(language().locale, { month: 'short', day: 'numeric' }));

  const touch = new MediaQuery('(any-pointer: coarse), (max-width: 40rem)');
  let width = $state(0);

  const channels = $derived(
    [...new Set(figures.days.map(({ channel }) => channel))]
      .map((channel) => ({ channel, chats: sumOf(figures.days.filter((day) => day.channel === channel)) }))
      .sort((a, b) => b.chats - a.chats)
      .map((entry, index) => ({ ...entry, color: `var(--hue-${Math.min(index, hues - 1)})` })),
  );
  const from = $derived(parseDate(figures.from));
  const dayCount = $derived(Math.round((+parseDate(figures.to) - +from) / (24 * 3600_000)));
  // Days share a column where each alone would be too narrow to hit.
  const runs = $derived(runsOf(dayCount, Math.floor((width - left) / (touch.current ? 24 : 2))));
  const runLength = $derived(dayCount - runs.at(-1)!.start);
  const columns = $derived(
    runs.map(({ start, end }) => {
      const counts = figures.days.filter(({ day }) => day >= start && day < end);
      const parts = channels.map((entry) => ({
        ...entry,
        chats: sumOf(counts.filter(({ channel }) => channel === entry.channel)),
      }));
      const first = dayAfter(from, start);
      return {
        label: dayFormat.format(first),
        name: dayFormat.formatRange(first, dayAfter(from, end - 1)),
        href: link({ from: first.toISOString(), to: dayAfter(from, end).toISOString() }),
        parts: parts.filter(({ chats }) => chats),
      };
    }),
  );
  const ceiling = $derived.by(() => {
    const most = Math.max(2, ...columns.map(({ parts }) => sumOf(parts)));
    const step = 2 * 10 ** Math.floor(Math.log10(most / 2));
    return Math.ceil(most / step) * step;
  });
  const column = $derived(Math.max(0, width - left) / columns.length);
  const y = (chats: number) => bottom - ((bottom - top) * chats) / ceiling;

  // The router knows only HTML's links.
  function follow(event: MouseEvent, href: string) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    router.go(href);
  }
</script>

<div bind:clientWidth={width} dir="ltr">
  <svg {height} role="group" aria-label={t('Chats a day')}>
    {#each [0, ceiling / 2, ceiling] as tick (tick)}
      <line x1={left} x2={width} y1={y(tick)} y2={y(tick)} />
      <text x={left - 8} y={y(tick) + 4} text-anchor="end">
        {formatNumber(tick, { notation: 'compact' })}
      </text>
    {/each}
    {#each columns as { label, name, href, parts }, index (href)}
      {const x = $derived(left + index * column)}
      {#if column && index % Math.ceil(labelWidth / column) === 0 && x + labelWidth / 2 < width}
        <text x={x + column / 2} y={height - 4} text-anchor="middle">{label}</text>
      {/if}
      {#if parts.length}
        {const counts = $derived(parts.map(({ channel, chats }) => `${channelName(channel)} ${chats}`))}
        <a href={withBase(href)} onclick={(event) => follow(event, href)}>
          <title>{name}: {plural(sumOf(parts), '{count} chat', '{count} chats')} ({counts.join(', ')})</title>
          <rect class="column" {x} y={top} width={column} height={bottom - top} />
          {#each parts as { channel, chats, color }, at (channel)}
            <rect
              x={x + column * 0.15}
              y={y(sumOf(parts.slice(0, at + 1)))}
              width={column * 0.7}
              height={bottom - y(chats)}
              fill={color}
            />
          {/each}
        </a>
      {/if}
    {/each}
  </svg>
</div>
<div class="row legend">
  {#each channels as { channel, chats, color } (channel)}
    <a class="row" href={withBase(link({ channel }))}>
      <i style:background={color}></i>{channelName(channel)}
      <span class="muted">{formatNumber(chats)}</span>
    </a>
  {/each}
  {#if runLength > 1}<span class="muted">
      {plural(runLength, 'Each column is {count} day', 'Each column is {count} days')}
    </span>{/if}
</div>

<style>
  svg {
    display: block;
    width: 100%;
  }

  line {
    stroke: var(--border);
  }

  text {
    fill: var(--text-muted);
    font-size: var(--text-xs);
    unicode-bidi: plaintext;
  }

  .column {
    fill: transparent;
  }

  a:is(:hover, :focus-visible) .column {
    fill: var(--bg-active);
  }

  .legend {
    flex-wrap: wrap;
    gap: 0.25rem 1.25rem;
  }

  .legend a {
    gap: 0.4rem;
    color: inherit;
    font-size: var(--text-sm);
  }

  .legend a:not(:hover) {
    text-decoration: none;
  }

  i {
    width: 0.65rem;
    height: 0.65rem;
    border-radius: 3px;
  }
</style>
