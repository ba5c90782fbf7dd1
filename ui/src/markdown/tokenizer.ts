import { Tokenizer, type Links, type MarkedToken, type Token, type Tokens } from 'marked';
import { LETTER } from './emphasis';
import { displayFormulaStart } from './formula';
import { cellsOf } from './table';

const TABLE_START = /^(.*)\n {0,3}([-:|][-:| \t]*)(?:\n|$)/;

/** Marked's reading of GitHub's Markdown, changed where that would lose or garble what a model writes. */
export class ReplyTokenizer extends Tokenizer {
  /** The label of the definition that each reference link has taken its address from. */
  readonly #labels = new Map<Token, string>();

  /** The labels that these tokens use. Marked also makes links on trial, which it then drops. */
  usedLabels(tokens: Token[], labels = new Set<string>()): Set<string> {
    if (this.#labels.size === 0) return labels;
    for (const token of tokens) {
      const label = this.#labels.get(token);
      if (label !== undefined) labels.add(label);
      this.usedLabels(childrenOf(token as MarkedToken), labels);
    }
    return labels;
  }

  override html() {
    return undefined;
  }

  /** HTML stays text, except `<br>`: a table cell has no other way to break a line. */
  override tag(source: string): Tokens.Tag | undefined {
    const raw = /^<br ?\/?>/i.exec(source)?.[0];
    if (!raw) return undefined;
    return { type: 'html', raw, text: raw, inLink: false, inRawBlock: false, block: false };
  }

  /** A footnote of one word looks like a link's definition. */
  override def(source: string) {
    return /^ {0,3}\[\^/.test(source) ? undefined : super.def(source);
  }

  /** A line of a formula that is only `=` or `-` underlines no heading. */
  override lheading(source: string) {
    return super.lheading(source.slice(0, displayFormulaStart(source)));
  }

  override reflink(source: string, links: Links) {
    if (!/^!?\[/.test(source)) return undefined;
    let label = '';
    // Marked does not say which definition it took, but it has to look it up.
    const watched = new Proxy(links, { get: (_, key: string) => links[(label = key)] });
    const token = super.reflink(source, watched);
    if (token && token.type !== 'text') this.#labels.set(token, label);
    return token;
  }

  override emStrong(source: string, mask: string, previous = '') {
    return super.emStrong(source, mask, previousCharacter(source, mask, previous));
  }

  /** One tilde means "about" far more often than "struck out". */
  override del(source: string, mask: string, previous = '') {
    if (!source.startsWith('~~')) return undefined;
    return super.del(source, mask, previousCharacter(source, mask, previous));
  }

  override table(source: string): Tokens.Table | undefined {
    const [, titles = '', rule = ''] = TABLE_START.exec(source) ?? [];
    if (!/[|:]/.test(rule)) return undefined;
    const align = cellsOf(rule, 0).map(alignment);
    const header = cellsOf(titles, align.length);
    const match = header.length === align.length && this.rules.block.table.exec(source);
    if (!match) return undefined;

    const lines = (match[3] ?? '').split('\n').filter((line) => line.trim());
    const rows = lines.map((line) => cellsOf(line, align.length));
    const widest = rows.reduce((most, row) => Math.max(most, row.length), align.length);
    const cells = (texts: string[], count: number, header: boolean) =>
      Array.from({ length: Math.max(count, texts.length) }, (_, column) => {
        const text = texts[column] ?? '';
        return { text, tokens: text ? this.lexer.inline(text) : [], header, align: align[column] ?? null };
      });
    return {
      type: 'table',
      raw: source.slice(0, match[0].trimEnd().length),
      align,
      header: cells(header, widest, true),
      rows: rows.map((row) => cells(row, align.length, false)),
    };
  }
}

function childrenOf(token: MarkedToken): Token[] {
  if (token.type === 'list') return token.items;
  if (token.type === 'table') return [token.header, ...token.rows].flat().flatMap((cell) => cell.tokens);
  return ('tokens' in token && token.tokens) || [];
}

function alignment(rule: string): Tokens.TableCell['align'] {
  if (rule.endsWith(':')) return rule.startsWith(':') ? 'center' : 'right';
  return rule.startsWith(':') ? 'left' : null;
}

/** Marked judges an opening mark by the text and not by the mask. It accepts any that has nothing before it. */
function previousCharacter(source: string, mask: string, previous: string): string {
  const run = /^(?:\*+|~+)/.exec(source)?.[0];
  if (!run || previous === run[0]) return previous;
  return mask[mask.length - source.length + run.length] === LETTER ? '' : previous;
}
