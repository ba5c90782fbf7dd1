<script lang="ts">
  import { repairer } from './lazy';
  import './markdown.css';
  import Nodes from './Nodes.svelte';
  import { parse } from './parse';
  import { StreamParser } from './stream';
  import { textLength, withSeam } from './tree';

  interface Props {
    text: string;
    /** More text is on its way. */
    streaming?: boolean;
    /** Where the reply was resumed, in code points of `text`. */
    seams?: number[];
    /** What the reply drew on. `[1]` in the text stands for the first. */
    sources?: readonly unknown[] | null;
    /** A citation was chosen. `index` is its source's in `sources`. */
    oncite?: (index: number) => void;
  }

  let { text, streaming = false, seams, sources, oncite }: Props = $props();

  const parser = new StreamParser();
  const nodes = $derived(streaming ? parser.parse(text, repairer()?.repair) : parse(text));

  // The text before a seam never changes, so each seam is measured once and not with every token.
  const seamSources = $derived(
    JSON.stringify(seams?.map((seam) => [...text.slice(0, seam * 2)].slice(0, seam).join('')) ?? []),
  );
  const seamOffsets = $derived(
    (JSON.parse(seamSources) as string[])
      .filter(Boolean)
      .map((source) => textLength(new StreamParser().parse(source, repairer()?.repair))),
  );
</script>

<div class="markdown">
  <Nodes
    nodes={seamOffsets.reduce(withSeam, nodes)}
    {streaming}
    sourceCount={sources?.length ?? 0}
    {oncite}
  />
</div>
