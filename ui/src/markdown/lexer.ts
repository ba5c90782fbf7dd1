import { Hooks, Marked, type Token, type TokenizerExtension } from 'marked';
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

const extensions: TokenizerExtension[] = [
  {
    name: 'math',
    level: 'block',
    start: displayFormulaStart,
    tokenizer: blockFormula,
  },
  {
    name: 'math',
    level: 'inline',
    start: (source) => /\$|\\[([]/.exec(source)?.index,
    tokenizer: inlineFormula,
  },
  {
    name: 'address',
    level: 'inline',
    start: (source) => /www\./i.exec(source)?.index,
    tokenizer(source, earlier) {
      return this.lexer.state.inLink ? undefined : bareAddress(source, earlier);
    },
  },
];

const { defaults } = new Marked({ breaks: true, extensions });

export interface Lexed {
  tokens: Token[];
  /** The labels whose definitions need not be shown, because a link has their address. */
  usedLabels: Set<string>;
}

export function lex(source: string): Lexed {
  const tokenizer = new ReplyTokenizer();
  const hooks = new Hooks();
  const lexer = new BoundedLexer(source, { ...defaults, tokenizer, hooks });
  hooks.emStrongMask = (mask) =>
    /[*_~]/.test(mask) ? maskUnspacedPunctuation(maskFormulas(mask, lexer.inlineSource)) : mask;
  const tokens = lexer.read();
  // A link that was left plain does not show its address, so its definition has to.
  return { tokens, usedLabels: lexer.hasPlain ? new Set() : tokenizer.usedLabels(tokens) };
}
