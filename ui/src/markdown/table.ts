// How a table's row is cut into cells. app/markup/table.go has the same rules.
import { literalSpans, type Span } from './formula';

/**
 * Models often leave the bars in code and formulas unescaped. But two cells can also hold a backtick or a dollar
 * each, so the first reading that fills the columns exactly is taken. No cell is dropped.
 */
export function cellsOf(line: string, columns: number): string[] {
  const row = line.trim();
  const plain = cut(row, []);
  if (plain.length === columns) return plain;
  const spans = [...literalSpans(row)];
  const code = spans.filter((span) => span.isCode);
  const aroundCode = cut(row, code);
  return aroundCode.length === columns ? aroundCode : cut(row, spans);
}

function cut(row: string, kept: Span[]): string[] {
  const cells = [];
  let start = 0;
  let next = 0;
  for (const { 0: mark, index } of row.matchAll(/\\[^]|\|/g)) {
    while (next < kept.length && kept[next]!.end <= index) next++;
    const isKept = next < kept.length && kept[next]!.start < index;
    if (mark !== '|' || isKept) continue;
    if (index > 0) cells.push(row.slice(start, index));
    start = index + 1;
  }
  if (start < row.length) cells.push(row.slice(start));
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}
