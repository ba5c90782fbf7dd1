// @vitest-environment jsdom
import { describe, expect, test } from 'vitest';
import { highlight } from './highlight';
import { parse } from './parse';
import { repair } from './repair';
import { StreamParser } from './stream';
import { textLength, type MarkdownNode } from './tree';
import { typeset } from './typeset';

// The server's limit for a reply can be tried with VITE_MARKDOWN_SIZE=4000000.
const size = Number(import.meta.env.VITE_MARKDOWN_SIZE ?? 12_000);

const fill = (piece: string, share = 1) => piece.repeat((size * share) / piece.length);
const half = (piece: string) => fill(piece, 0.5);
const growing = (piece: (n: number) => string) =>
  Array.from({ length: Math.sqrt(size) }, (_, n) => piece(n + 1)).join('');

const repeated = [
  ...[
    '[',
    ']',
    '[a](',
    '[a](<b',
    '[ (](',
    '[a](b "',
    '[a]\n',
    '![[]()',
    '[^',
    '[a]: b\n',
    '[a]: b "\n',
    '[^a]: b\n',
  ],
  ...[
    '*a_ ',
    '*a* ',
    '**a ',
    'a_',
    '*',
    '~',
    'a~~',
    '`',
    '`a',
    '\\``',
    '\\``\n',
    '<',
    '<a ',
    "<a b='",
    'a <!--',
    '<a:',
  ],
  ...[
    'www.',
    '(www.a',
    ' http://a',
    'a@',
    'a.b+c-',
    'a',
    '&amp;',
    '$a ',
    '$a$ ',
    '$$a',
    '\\(',
    '\\[',
    '$$\n',
    '\\[\n\n',
  ],
  ...[
    '\\',
    'a\n',
    'a\n\n',
    '- a\n',
    '-\n',
    '1. ',
    '>\t',
    '> a\nb\n',
    '> - a\nb\n',
    'a\n=\n',
    '# a\n',
    '|',
    'a|\n',
    '\r',
    'word ',
  ],
  ...['[a]('.repeat(60) + '\n\n', '> '.repeat(20) + 'a\n\n', '```\n'],
];
const costly: Record<string, () => string> = {
  'deep list, blank lines': () => half('- ') + 'a' + half('\n') + 'b',
  'shallow list, blank lines': () => '- '.repeat(20) + 'a' + fill('\n') + 'b',
  'deep quote, lazy lines': () => half('>') + 'a' + half('\nb'),
  'shallow quote, lazy lines': () => fill('>'.repeat(20) + 'a\nb\n'),
  'lazy list item': () => '- a' + fill('\nb'),
  staircase: () => growing((n) => '  '.repeat(n) + '* a\n'),
  'growing backticks': () => growing((n) => 'e' + '`'.repeat(n)),
  'long reference': () => `[a]: https://e.org/${half('x')}\n\n${half('[a] ')}`,
  'long reference, spread': () => `[a]: https://e.org/${'x'.repeat(2000)}\n\n${fill('[a]\n\n')}`,
  'wide table, short rows': () => `${fill('|a', 0.25)}\n${fill('|-', 0.25)}${half('\nx')}`,
  'narrow table, one long row': () => `|a|\n|-|\n${fill('|$a')}`,
  citations: () => fill('[1,2,3]\n\n'),
  'nested brackets': () => half('[') + half(']'),
  'nested images': () => half('![') + half('](a)'),
  'nested emphasis': () => half('*a **a ') + half(' a** a*'),
  'one run of stars': () => half('*') + 'a' + half('*'),
  'multiples of three': () => 'a**b' + fill('c* '),
  'mismatched marks': () => half('_a ') + half('a* '),
  'ending brackets': () => 'https://e.org/' + fill(')'),
  'ending entities': () => 'https://e.org/' + fill('&a;'),
  'ending stops': () => 'https://e.org/' + fill('.,'),
  spaces: () => `a${fill(' ')}b`,
  'spaces in a link': () => `[a](${fill(' ')}b`,
  'open fence': () => '```\n' + fill('\n') + 'a',
  ...Object.fromEntries(
    repeated.map((piece) => [JSON.stringify(piece.slice(0, 20)), () => `a\n\n${fill(piece)}`]),
  ),
};

function* walk(nodes: MarkdownNode[]): Generator<MarkdownNode> {
  for (const node of nodes) {
    yield node;
    if (node.kind === 'element') yield* walk(node.children);
  }
}

const elements = (nodes: MarkdownNode[], tag: string) =>
  [...walk(nodes)].filter((node) => node.kind === 'element' && node.tag === tag);
const shown = (nodes: MarkdownNode[]) =>
  [...walk(nodes)].map((node) => ('text' in node ? node.text : '')).join('');

describe('costly Markdown', () => {
  test.each(Object.keys(costly))('%s gives a tree in proportion to its size', (name) => {
    const source = costly[name]!() + '\n\nThe end';
    const nodes = new StreamParser().parse(source, repair);
    const all = [...walk(nodes)];
    const addresses = all.map((node) => (node.kind === 'element' && node.attributes?.href) || '').join('');
    expect(all.length).toBeLessThan(Math.min(2 * source.length, 350_000));
    expect(textLength(nodes) + addresses.length).toBeLessThan(200 * source.length);
    expect(shown(nodes).slice(-20)).toContain('The end');
  });

  test('only the costly block is left plain, and it loses nothing', () => {
    const deep = '- '.repeat(1600) + 'a';
    const marks = '*a_ '.repeat(5000).trim();
    const nodes = parse(`# Before\n\n${deep}\n\n${marks}\n\n**after**`);
    expect(shown(nodes)).toBe(`Before${deep}${marks}after`);
    expect([elements(nodes, 'h1').length, elements(nodes, 'strong').length]).toEqual([1, 1]);
  });

  test('an address that is too costly to repeat is shown once', () => {
    const source = `[a]: https://e.org/${'x'.repeat(3000)}\n\n${'[a]'.repeat(100)}`;
    expect(shown(parse(source))).toBe(source.replace('\n\n', ''));
  });

  test('code that is too costly to colour stays plain', () => {
    expect(highlight('a'.repeat(40_000), 'java')).toBeUndefined();
    expect(highlight('int a = 1;\n'.repeat(200), 'java')).toContain('hljs-');
  });

  test('a footnote keeps its text', () => {
    expect(shown(parse('So[^1]\n\n[^1]: Ibid.'))).toBe('So[^1][^1]: Ibid.');
  });

  test.each(['\\def\\a{xx}\\a\\a', '\\begin{alignedat}{99999999}a\\end{alignedat}', 'x'.repeat(20_000)])(
    'a formula that multiplies stays TeX (%#)',
    (tex) => expect(typeset(tex, true)).toBeUndefined(),
  );
});

const chapter =
  '## Step\n\nSome **bold** words, `code`, $x_1$ and [a source][1].\n\n- one\n  - two\n\n' +
  '| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\nx := y[0]\n\nz := 1\n```\n\n';

test.each([
  ['a', 1000, '', chapter],
  ['strong', 5000, '', '- **Item**: some words about it\n'],
  ['strong', 200, '', 'A line with **bold** words and `code`, in one long paragraph.\n'],
  ['code', 3000, '|a|b|c|\n|-|-|-|\n', '| Lisbon | `LIS` | 12.5 |\n'],
])('a long, ordinary reply keeps its <%s> %i times', (tag, times, start, piece) => {
  expect(elements(parse(`${start}${piece.repeat(times)}\n[1]: https://e.org`), tag)).toHaveLength(times);
});

test('a long code block stays one', () => {
  const code = 'f(a[0], `b`) // *c*\n'.repeat(20_000);
  expect(parse(`Here:\n\n\`\`\`js\n${code}\`\`\`\nDone.`).map((node) => node.kind)).toEqual([
    'element',
    'code',
    'element',
  ]);
});
