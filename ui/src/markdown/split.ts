const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const ITEM_OR_HEADING = /^(?:[-*+]|\d{1,9}[.)]|#{1,6}) /;
/** A list that is longer than this is cut between its items too. */
const LONG_BLOCK = 16_000;

/**
 * Cuts the source between top-level blocks, into parts of at most `size` characters or of one block.
 * It only glances at the lines: a wrong cut costs some formatting, and no text.
 */
export function split(source: string, size: number): string[] {
  if (source.length <= size) return [source];
  const parts = [];
  let start = 0;
  let end = 0;
  for (const next of blockEnds(source)) {
    if (next - start > size && end > start) {
      parts.push(source.slice(start, end));
      start = end;
    }
    end = next;
  }
  return [...parts, source.slice(start)];
}

/** The offsets where an unindented line follows a blank one, opens code or follows it, and last the length. */
function* blockEnds(source: string): Generator<number> {
  let fence: string | undefined;
  let start = 0;
  let afterBlock = false;
  for (const { 0: line, index } of source.matchAll(/[^\n]*\n?/g)) {
    if (fence) {
      afterBlock = /^ {0,3}(?:`+|~+)\s*$/.test(line) && line.includes(fence);
      if (afterBlock) fence = undefined;
      continue;
    }
    if (/^\S/.test(line)) {
      fence = FENCE.exec(line.slice(0, 200))?.[0];
      const isLong = index - start > LONG_BLOCK && ITEM_OR_HEADING.test(line);
      if (afterBlock || fence || isLong) {
        start = index;
        yield index;
      }
    }
    afterBlock = !line.trim();
  }
  yield source.length;
}
