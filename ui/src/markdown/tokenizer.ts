import { Tokenizer, type Links, type Tokens } from 'marked';
import { LETTER } from './emphasis';
import { cellsOf } from './table';

const TABLE_START = /^(.*)\n {0,3}([-:|][-:| \t]*)(?:\n|$)/;

/** Marked's reading of GitHub's Markdown, changed where that would lose or garble what a model writes. */
export class ReplyTokenizer extends Tokenizer {
  /** The labels of the definitions that some link has taken its address from. */
  readonly usedLabels = new Set<string>();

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

  override reflink(source: string, links: Links) {
    if (!/^!?\[/.test(source)) return undefined;
    let label = '';
    // Marked does not say which definition it took, but it has to look it up.
    const watched = new Proxy(links, { get: (_, key: string) => links[(label = key)] });
    const token = super.reflink(source, watched);
    if (token && token.type !== 'text') this.usedLabels.add(label);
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
