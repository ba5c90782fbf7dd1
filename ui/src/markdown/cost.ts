// Estimates of what a text costs marked, in steps, and the page, in nodes.
import type { MarkedToken, Token } from 'marked';
import { withCitations } from './citations';
import type { MathToken } from './lexer';

const CALL_STEPS = 500;
const LINE_STEPS = 40;
const CELL_STEPS = 1000;
/** For each character of an address. It is high because a reference link repeats one that was written once. */
const ADDRESS_STEPS = 100;

/** Whatever can make marked search to the end of a paragraph. */
const INLINE_MARK = /[*_~`[\]<$\\@\n]|www\.|:\/\//g;
/** A pattern that fails at the end of such a run tries again from each of its characters. */
const RUN = /[ \t]{32,}|[`~*_()#=-]{32,}/g;

/** The cost of finding the blocks at one level of nesting. */
export function blockSteps(source: string): number {
  if (isOneCodeBlock(source)) return source.length;
  let steps = CALL_STEPS + source.length + runSteps(source);
  let searches = 0;
  let columns = 0;
  for (const line of source.split('\n')) {
    const isBlank = !line.trim();
    const isRow = columns > 0 && line.startsWith('|');
    // From each line that may begin a block, marked may search as far as the next blank one.
    searches = isBlank ? 0 : searches + Number(!isRow);
    if (isBlank) columns = 0;
    else if (!/[^\s|:>-]/.test(line)) columns = Math.max(columns, line.split('|').length - 2);
    // Short rows of a table are padded, and long ones keep their cells.
    const cells = columns && Math.max(columns, line.split('|').length - 2);
    steps += LINE_STEPS + searches * line.length + cells * CELL_STEPS;
  }
  return steps;
}

/** Marked reads code in one pass, whatever it holds. */
function isOneCodeBlock(source: string): boolean {
  const fence = /^(`{3,9})[^`\n]{0,200}\n/.exec(source)?.[1];
  if (!fence) return false;
  const closing = source.indexOf(fence, fence.length);
  return closing < 0 || source.slice(closing + fence.length).trim() === '';
}

export function inlineSteps(source: string): number {
  const marks = source.match(INLINE_MARK)?.length ?? 0;
  return source.length * (1 + marks / 2) + runSteps(source) + bareAddressSteps(source);
}

/** An address loses its closing punctuation a mark at a time, and is read again after each. */
function bareAddressSteps(source: string): number {
  let steps = 0;
  for (const [address] of source.matchAll(/(?::\/\/|www\.)\S+/g)) {
    const marks = address.match(/[?!.,:;*_'"~()]+/g) ?? [];
    steps += marks.reduce((sum, run) => sum + run.length ** 2, 0) * address.length;
  }
  return steps;
}

function runSteps(source: string): number {
  return (source.match(RUN) ?? []).reduce((steps, run) => steps + run.length ** 2, 0);
}

export function outputSteps(token: Token): number {
  const isLink = token.type === 'link' || token.type === 'image';
  return isLink ? ADDRESS_STEPS * `${token.href}${token.title ?? ''}`.length : 0;
}

/** Leaves out the nodes inside the token, which are counted as they are read. */
export function nodesOf(anyToken: Token): number {
  const token = anyToken as MarkedToken | MathToken;
  switch (token.type) {
    case 'space':
      return 0;
    case 'list':
      return 1 + token.items.length;
    case 'table':
      return token.rows.reduce((nodes, row) => nodes + 1 + row.length, 1 + token.header.length);
    case 'text':
      return token.tokens || !token.text.includes('[') ? 1 : withCitations(token.text).length;
    case 'code':
    case 'image':
      return 10;
    case 'math':
      return 10 + token.text.length;
    default:
      return 1;
  }
}
