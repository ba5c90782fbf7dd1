// Where a formula begins and ends. app/markup/formula.go has the same rules.
import { UNSPACED } from './scripts';

const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\(': '\\)' };

/** Such a formula may touch a word or a number, as in `H$_2$O`. */
const ATTACHED = /^(?:[\\^]|_[\d{])/;
const COMMAND_OR_GROUP = /\\[a-zA-Z]+|\{[^{}]*\}/g;
const TWO_WORDS = /\p{L}{3} +\p{L}{3}/u;

export interface Formula {
  raw: string;
  text: string;
  display: boolean;
}

/** The formula that `source` begins with. `before` is the text that leads up to it. */
export function formulaAt(source: string, before: string): Formula | undefined {
  const opener = source.slice(0, 2) in CLOSERS ? source.slice(0, 2) : '$';
  if (!source.startsWith(opener)) return undefined;
  const end = closerIndex(source, opener);
  if (end < 0) return undefined;

  const tex = source.slice(opener.length, end);
  const raw = source.slice(0, end + opener.length);
  if (!isFormula(opener, before.slice(-2), tex, source.slice(raw.length, raw.length + 2))) return undefined;
  return { raw, text: tex.trim(), display: opener === '$$' || opener === '\\[' };
}

/** Where a display formula interrupts the first paragraph. Looking further would make long replies quadratic. */
export function displayFormulaStart(source: string): number | undefined {
  return /\n {0,3}(?:\$\$|\\\[)[ \t]*(?:\n|$)/.exec(source.split('\n\n', 1)[0] ?? '')?.index;
}

function closerIndex(source: string, opener: string): number {
  const closer = CLOSERS[opener] ?? '$';
  for (let index = opener.length; index < source.length; index++) {
    if (source.startsWith(closer, index)) return index;
    const character = source[index];
    if (character === '`' || source.startsWith(opener, index)) break;
    if (character === '\n' && opener === '$') break;
    if (character === '\\') index++;
  }
  return -1;
}

function isFormula(opener: string, before: string, tex: string, after: string): boolean {
  if (!tex.trim()) return false;
  switch (opener) {
    case '$':
      return isBetweenDollars(before, tex, after);
    case '$$':
      // `$$ or $$$` rates prices.
      return !tex.startsWith('$') && !after.startsWith('$');
    case '\\[':
      // `\[1\]` is an escaped citation.
      return /[^\d, ]/.test(tex);
    default:
      return true;
  }
}

/** Tells a formula from the text between two prices, or two shell variables. */
function isBetweenDollars(before: string, tex: string, after: string): boolean {
  const trimmed = tex.trim();
  const touches = /\d$/.test(before) || /^\w/.test(after);
  if (touches) return trimmed === tex && ATTACHED.test(tex);
  if (/^[),;]/.test(trimmed)) return false;
  if (trimmed === tex) return !/^\d/.test(tex) || !TWO_WORDS.test(outsideCommands(tex));

  const isPrices =
    (/^\d/.test(trimmed) && /^ \d/.test(after)) || (/\d $/.test(before) && /\d$/.test(trimmed));
  const isLopsided = !tex.startsWith(' ') || !tex.endsWith(' ');
  if (isPrices || /[-+/=,(]$/.test(trimmed) || (isLopsided && !/[\\^=+]/.test(tex))) return false;
  return !isProse(trimmed);
}

const outsideCommands = (tex: string) => tex.replace(COMMAND_OR_GROUP, '#');

function isProse(tex: string): boolean {
  const words = outsideCommands(tex);
  if (!/[\p{L}\d]/u.test(tex) || TWO_WORDS.test(words) || UNSPACED.test(words)) return true;
  return !/[\\^_=<>+*/|(-]/.test(tex) && /\p{Ll}{2}/u.test(words);
}

export interface Span {
  start: number;
  end: number;
  isCode: boolean;
}

/** The code spans and formulas of a text, inside which other marks mean nothing. */
export function* literalSpans(text: string): Generator<Span> {
  const marks = /`+|\$|\\[^]/g;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const start = mark.index;
    const isCode = mark[0].startsWith('`');
    const rest = text.slice(start);
    const length = isCode ? codeLength(rest, mark[0]) : formulaAt(rest, text.slice(0, start))?.raw.length;
    if (!length) continue;
    marks.lastIndex = start + length;
    yield { start, end: start + length, isCode };
  }
}

/** Longer fences are not looked for, since each length that never closes costs a pass over the text. */
const LONGEST_FENCE = 3;

function codeLength(source: string, fence: string): number {
  if (fence.length > LONGEST_FENCE) return 0;
  for (const { 0: run, index } of source.matchAll(/`+/g)) {
    if (index > 0 && run === fence) return index + fence.length;
  }
  return 0;
}
