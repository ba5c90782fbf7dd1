import { Marked, type TokenizerExtension, type Tokens } from 'marked';
import { BoundedLexer } from './bounded';

export interface MathToken {
  type: 'math';
  raw: string;
  text: string;
  display: boolean;
}

const DISPLAY_BLOCK =
  /^ {0,3}(?:\$\$((?:(?!\$\$)[^`])+)\$\$|\\\[((?:(?!\\[[\]])[^`]|(?<=\\)\\)+)\\\])[ \t]*(?:\n|$)/;
// `\[1\]` is an escaped citation, not a formula.
const DISPLAY = /^(?:\$\$([^`]+?)\$\$|\\\[(?![\d, ]+\\\])([^`]+?)\\\])/;
// Pandoc's rule tells formulas from prices: no space inside either dollar, and no letter or digit after the last.
const INLINE = /^(?:\\\(([^`]+?)\\\)|\$(?!\s)((?:\\.|[^\\$`\n])+?)(?<!\s)\$(?!\w))/;

function math(pattern: RegExp, source: string, display: boolean): MathToken | undefined {
  const match = pattern.exec(source);
  if (!match) return undefined;
  return { type: 'math', raw: match[0], text: (match[1] ?? match[2] ?? '').trim(), display };
}

function indexOf(source: string, pattern: RegExp): number | undefined {
  return pattern.exec(source)?.index;
}

const extensions: TokenizerExtension[] = [
  {
    name: 'math',
    level: 'block',
    // Looking past the current paragraph would make long replies quadratic.
    start: (source) => indexOf(source.split('\n\n', 1)[0] ?? '', /\n {0,3}(?:\$\$|\\\[)[ \t]*(?:\n|$)/),
    tokenizer: (source) => math(DISPLAY_BLOCK, source, true),
  },
  {
    name: 'math',
    level: 'inline',
    start: (source) => indexOf(source, /\$|\\[([]/),
    tokenizer: (source) => math(DISPLAY, source, true) ?? math(INLINE, source, false),
  },
];

const marked = new Marked({
  breaks: true,
  extensions,
  // An override answers `undefined` for "no such token here" and `false` for "as usual".
  tokenizer: {
    html: () => undefined,
    // A footnote of one word looks like a link's definition, which would not be shown.
    def: (source) => (/^ {0,3}\[\^/.test(source) ? undefined : false),
    // HTML stays text, except `<br>`: a table cell has no other way to break a line.
    tag(source): Tokens.Tag | undefined {
      const raw = /^<br ?\/?>/i.exec(source)?.[0];
      if (!raw) return undefined;
      return { type: 'html', raw, text: raw, inLink: false, inRawBlock: false, block: false };
    },
    // One tilde means "about" far more often than "struck out".
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
});

export const lex = (source: string) => new BoundedLexer(source, marked.defaults).read();
