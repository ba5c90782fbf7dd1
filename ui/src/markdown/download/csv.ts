import type { MarkdownNode } from '../tree';

/** Without it, Excel reads UTF-8 as the system's old encoding. */
const BYTE_ORDER_MARK = '\ufeff';
const STARTS_FORMULA = /^[=+\-@＝＋－＠]/;
const SIGNED_NUMBER = /^[+-][\d.,]*\d%?$/;
/** A program that expects the other separator would start a cell here. */
const FORMULA_AFTER_SEPARATOR = /[,;](?=[=@]|[+-][^,;]*[(|!])/g;

/** A table, from its `thead` and `tbody`. Excel expects semicolons where the comma is the decimal mark. */
export function csvOf(sections: MarkdownNode[], separator: ',' | ';'): string {
  const rows = sections.flatMap(childrenOf).map((row) => childrenOf(row).map(cellText));
  return BYTE_ORDER_MARK + rows.map((cells) => `${cells.map(field).join(separator)}\r\n`).join('');
}

const childrenOf = (node: MarkdownNode) => (node.kind === 'element' ? node.children : []);

function cellText(node: MarkdownNode): string {
  if (node.kind === 'void') return '\n';
  if (node.kind !== 'element') return 'text' in node ? node.text : '';
  const text = node.children.map(cellText).join('');
  const address = node.attributes?.href;
  return address && !String(address).endsWith(text) ? `${text} (${address})` : text;
}

/** An apostrophe tells a spreadsheet that what follows is text. */
function field(cell: string): string {
  const text = cell.trim().replace(FORMULA_AFTER_SEPARATOR, "$&'");
  const safe = STARTS_FORMULA.test(text) && !SIGNED_NUMBER.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
