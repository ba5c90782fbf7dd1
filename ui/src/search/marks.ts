import type { Attachment } from 'svelte/attachments';
import { router } from '../lib/router.svelte';
import './marks.css';
import { patternOf } from './pattern';

const highlightName = 'search-match';

/**
 * For a transcript's content: marks the words that the address's `mark` parameters name in the linked message,
 * and has `reveal` show the first. It paints with CSS highlights, which leave Svelte's text nodes alone.
 */
export function markMatches(
  spot: { message: string } | undefined,
  reveal: (match: Range) => void,
): Attachment<HTMLElement> {
  return (content) => {
    const pattern = patternOf(router.query.getAll('mark'));
    const row = spot && content.querySelector(`[data-message="${spot.message}"]`);
    if (!pattern || !row) return;

    let ranges: Range[] = [];
    const mark = () => {
      ranges = rangesIn(row, pattern);
      CSS.highlights?.set(highlightName, new Highlight(...ranges));
    };
    // A tool event's text is folded away.
    row
      .querySelector(':scope:is([data-role=tool], [data-role=system], [data-role=summary]) details')
      ?.setAttribute('open', '');
    mark();

    // Code, formulas and pictures are drawn late. They replace text, and move the match.
    const changes = new MutationObserver(mark);
    changes.observe(row, { subtree: true, childList: true, characterData: true });
    const resizes = new ResizeObserver(() => ranges[0] && reveal(ranges[0]));
    resizes.observe(row);
    const listeners = new AbortController();
    // Captured, or the Enter that opened this hit would count, since it is still bubbling.
    const options = { capture: true, passive: true, signal: listeners.signal };
    for (const input of ['wheel', 'pointerdown', 'keydown']) {
      addEventListener(input, () => resizes.disconnect(), options);
    }

    return () => {
      changes.disconnect();
      resizes.disconnect();
      listeners.abort();
      CSS.highlights?.delete(highlightName);
    };
  };
}

/** A word that occurs more often than this is marked only so far. */
const maxMarks = 500;

function rangesIn(row: Element, pattern: RegExp): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement?.closest('button, summary, annotation, .code-bar')) continue;
    nodes.push({ node, start: text.length });
    // Without the break, one paragraph's last word would run into the next one's first.
    text += `${node.nodeValue}\n`;
  }
  const place = (offset: number) => {
    const { node, start } = nodes.findLast(({ start }) => start <= offset)!;
    return [node, offset - start] as const;
  };
  return [...text.matchAll(pattern)].slice(0, maxMarks).map((match) => {
    const range = new Range();
    range.setStart(...place(match.index));
    range.setEnd(...place(match.index + match[0].length));
    return range;
  });
}
