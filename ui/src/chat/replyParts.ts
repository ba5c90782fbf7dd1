import type { ToolCall } from '../lib/api';

/** A stretch of a reply's text, and the calls that follow it. */
export interface ReplyPart {
  text: string;
  /** Where the reply was resumed, in code points of this part's text. */
  seams?: number[];
  calls: ToolCall[];
}

/** Cuts a reply at its calls. The last part has none, and may be empty. */
export function splitAtCalls(text: string, calls: ToolCall[], seams: number[]): ReplyPart[] {
  const offsets = [...new Set(calls.map(({ offset }) => offset))].sort((a, b) => a - b);
  const parts: ReplyPart[] = [];
  let [start, index] = [0, 0];
  for (const end of [...offsets, Infinity]) {
    const endIndex = end === Infinity ? text.length : skipCodePoints(text, index, end - start);
    const within = seams.filter((seam) => seam > start && seam <= end).map((seam) => seam - start);
    parts.push({
      text: text.slice(index, endIndex),
      seams: within.length ? within : undefined,
      calls: calls.filter(({ offset }) => offset === end),
    });
    [start, index] = [end, endIndex];
  }
  return parts;
}

function skipCodePoints(text: string, index: number, count: number): number {
  for (; count > 0 && index < text.length; count--) index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  return index;
}
