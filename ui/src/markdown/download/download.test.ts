// @vitest-environment jsdom
import { expect, test } from 'vitest';
import { parse } from '../parse';
import { csvOf } from './csv';
import { fileNameOf } from './fileName';

function csv(markdown: string, separator: ',' | ';' = ','): string {
  const [holder] = parse(markdown);
  const table = holder?.kind === 'element' ? holder.children[0] : undefined;
  if (table?.kind !== 'element') throw new Error('Not a table');
  return csvOf(table.children, separator);
}

test('a table has a byte order mark, its separator and CRLF', () => {
  const table = '| Tea | Größe |\n|---|---|\n| 茶 | 1,5 |\n| | x |';
  expect(csv(table)).toBe('\ufeffTea,Größe\r\n茶,"1,5"\r\n,x\r\n');
  expect(csv(table, ';')).toBe('\ufeffTea;Größe\r\n茶;"1,5"\r\n;x\r\n');
});

test.each([
  ['**a** `b` $x^2$ [1]', 'a b x^2 [1]'],
  ['say "hi"<br>twice', '"say ""hi""\ntwice"'],
  ['[Docs](https://example.com/a)', 'Docs (https://example.com/a)'],
  ['https://example.com/a', 'https://example.com/a'],
  ['-5', '-5'],
  ['+3.2%', '+3.2%'],
  ['(1,-2)', '"(1,-2)"'],
  ['=1+1', "'=1+1"],
  ['`=SUM(A1)`', "'=SUM(A1)"],
  ['<br>=1+1', "'=1+1"],
  ['＝1+1', "'＝1+1"],
  ['-1+2', "'-1+2"],
  ['+49 30 1234', "'+49 30 1234"],
  ['@mia', "'@mia"],
  ['a;=1+1', `"a;'=1+1"`],
  ['a;-SUM(A1)', `"a;'-SUM(A1)"`],
])('the cell %s is written as %s', (cell, field) => {
  expect(csv(`| h |\n|---|\n| ${cell} |`)).toBe(`\ufeffh\r\n${field}\r\n`);
});

test.each([
  ['python', 'print(1)', 'code.py'],
  ['C++', '', 'code.cpp'],
  ['yaml', '', 'code.yaml'],
  ['', 'words', 'code.txt'],
  ['exe', '', 'code.txt'],
  ['constructor', '', 'code.txt'],
  ['dockerfile', '', 'Dockerfile'],
  ['mermaid', '', 'diagram.mmd'],
  ['xml', '<?xml version="1.0"?>\n<svg>', 'picture.svg'],
  ['', '<!DOCTYPE html>', 'page.html'],
  ['python title="app.py"', '', 'app.py'],
  ['ts:src/lib/api.test.ts', '', 'api.test.ts'],
  ['go', '// cmd/main.go\npackage main', 'main.go'],
  ['html', '<!-- File: index.html -->\n<p>', 'index.html'],
  ['sh', '# see example.com', 'code.sh'],
  ['sh ../../setup.exe', '', 'code.sh'],
])('code under the fence "%s" that starts with %j is saved as %s', (info, code, name) => {
  expect(fileNameOf(info, code)).toBe(name);
});
