import type { Hooks, MarkedOptions, Token } from 'marked';
import { addressAt } from './address';
import { BoundedLexer } from './bounded';
import { maskFormulas, maskUnspacedPunctuation } from './emphasis';
import { displayFormulaStart, formulaAt, type Formula } from './formula';
import { ReplyTokenizer } from './tokenizer';

export interface MathToken extends Formula {
  type: 'math';
}

/** A display formula that has its lines to itself. */
function blockFormula(source: string): MathToken | undefined {
  const indent = /^ {0,3}(?=\$\$|\\\[)/.exec(source)?.[0];
  const formula = indent === undefined ? undefined : formulaAt(source.slice(indent.length), '');
  if (!formula) return undefined;
  const raw = indent + formula.raw;
  const lineEnd = /^[ \t]*(?:\n|$)/.exec(source.slice(raw.length));
  return lineEnd ? { ...formula, type: 'math', raw: raw + lineEnd[0] } : undefined;
}

function inlineFormula(source: string, earlier: Token[]): MathToken | undefined {
  if (source[0] !== '$' && source[0] !== '\\') return undefined;
  const formula = formulaAt(source, earlier.at(-1)?.raw ?? '');
  return formula && { ...formula, type: 'math' };
}

function bareAddress(source: string, earlier: Token[]): Token | undefined {
  const raw = addressAt(source);
  if (!raw) return undefined;
  const lacksScheme = /^w/i.test(raw);
  const endsWord = lacksScheme && /[a-z\d]/i.test(earlier.at(-1)?.raw.at(-1) ?? '');
  if (endsWord) return { type: 'text', raw: source.slice(0, 4), text: source.slice(0, 4) };
  return {
    type: 'link',
    raw,
    text: raw,
    href: lacksScheme ? `http://${raw}` : raw,
    autolink: true,
    tokens: [],
  };
}

// These are written out, because `new Marked()` would bring its HTML renderer to the first screen.
const options: MarkedOptions = {
  gfm: true,
  breaks: true,
  extensions: {
    renderers: {},
    childTokens: {},
    block: [blockFormula],
    startBlock: [displayFormulaStart],
    inline: [
      function (source, earlier) {
        return this.lexer.state.inLink ? undefined : bareAddress(source, earlier);
      },
      inlineFormula,
    ],
    startInline: [(source) => /\$|\\[([]/.exec(source)?.index, (source) => /www\./i.exec(source)?.index],
  },
};

export interface Lexed {
  tokens: Token[];
  /** The labels whose definitions need not be shown, because a link has their address. */
  usedLabels: Set<string>;
}

export function lex(source: string): Lexed {
  const tokenizer = new ReplyTokenizer();
  const emStrongMask = (mask: string): string =>
    /[*_~]/.test(mask) ? maskUnspacedPunctuation(maskFormulas(mask, lexer.inlineSource)) : mask;
  // The lexer calls no other hook.
  const lexer = new BoundedLexer(source, { ...options, tokenizer, hooks: { emStrongMask } as Hooks });
  const tokens = lexer.read();
  // A link that was left plain does not show its address, so its definition has to.
  return { tokens, usedLabels: lexer.hasPlain ? new Set() : tokenizer.usedLabels(tokens) };
}
