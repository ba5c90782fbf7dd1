// @vitest-environment jsdom
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from './parse';
import { repair } from './repair';
import { steadyText } from './steadyText';
import { StreamParser } from './stream';
import { withSeam, type MarkdownNode } from './tree';

/** A compact spelling of a tree: `p(a strong(b))`. */
function outline(nodes: MarkdownNode[]): string {
  return nodes
    .map((node) => {
      if (node.kind === 'text') return node.text;
      if (node.kind === 'element') return `${node.tag}(${outline(node.children)})`;
      if (node.kind === 'void') return `<${node.tag}>`;
      return 'text' in node ? `${node.kind}{${node.text}}` : `{${node.kind}}`;
    })
    .join('');
}

const flatten = (nodes: MarkdownNode[]): MarkdownNode[] =>
  nodes.flatMap((node) => (node.kind === 'element' ? [node, ...flatten(node.children)] : [node]));

const pieces = [
  ...[
    'word',
    'two words',
    ' ',
    '\n',
    '\n\n',
    '\n\n',
    '\r\n',
    '**',
    '*',
    '`',
    '\n```\n',
    '\n# ',
    '\n- ',
    '\n1. ',
  ],
  ...[
    '\n> ',
    '\n  ',
    '\n    ',
    '|a|b|\n|-|-|\n',
    '\n---\n',
    '$',
    '\n$$\n',
    '\\(',
    '\\)',
    '😀',
    '&amp;',
    '<b>',
  ],
  ...['[x](', '![x](', 'https://a.example', 'javascript:alert(1)', ')'],
];
const markdown = fc
  .array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' })
  .map((parts) => parts.join(''));
const seeded = { seed: 1, numRuns: 200 };

describe('parse', () => {
  test.each([
    ['$2bn to $4bn, $x^2$, \\(a\\), `$HOME`', 'p($2bn to $4bn, math{x^2}, math{a}, code($HOME))'],
    ['$5-$10, $HOME/$USER, $3 or `$x`', 'p($5-$10, $HOME/$USER, $3 or code($x))'],
    ['\\$x$ and \\[1\\]', 'p($x$ and [1])'],
    ['$a_1 * b_1 * c$ 当$x$时', 'p(math{a_1 * b_1 * c} 当math{x}时)'],
    ['So:\n\\[\na\n+ b \\\\[2pt]\n\\]\ndone', 'p(So:)math{a\n+ b \\\\[2pt]}p(done)'],
    ['$$\na\n\nb\n$$', 'math{a\n\nb}'],
    ['```sh\necho $A $B$\n```', 'code{echo $A $B$}'],
    ['~5 to 7~ and ~~gone~~', 'p(~5 to 7~ and del(gone))'],
    ['&lt;b&gt; &copy; `&amp;` &nosuch;', 'p(<b> © code(&amp;) &nosuch;)'],
    ['<script>alert(1)</script> *a*', 'p(<script>alert(1)</script> em(a))'],
    ['|a|\n|-|\n|b<br>c|', 'div(table(thead(tr(th(a)))tbody(tr(td(b<br>c)))))'],
    ['- [x] done', 'ul(li({checkbox}p(done)))'],
    [
      '[a](javascript:alert(1)) [b](data:text/html,x) [c](//a.example) [d](https://a.example)',
      'p(a (javascript:alert(1)) b (data:text/html,x) c (//a.example) a(d))',
    ],
    [
      '![a](https://a.example/i) ![b](/api/x) ![c](data:image/svg+xml;base64,AA)',
      'p(image{a} b (/api/x) c (data:image/svg+xml;base64,AA))',
    ],
  ])('%j', (source, expected) => {
    expect(outline(parse(source))).toBe(expected);
  });

  test('absurd nesting still shows the text', () => {
    expect(outline(parse('>'.repeat(20_000) + ' deep'))).toContain('deep');
  });

  test('no input yields an address outside the allowed schemes', () => {
    const check = (source: string) => {
      for (const node of flatten(parse(source))) {
        if (node.kind === 'image') expect(node.src).toMatch(/^https:/);
        if (node.kind === 'element' && node.tag === 'a') expect(node.attributes?.href).toMatch(/^https:/);
      }
    };
    fc.assert(fc.property(markdown, check), seeded);
  });
});

describe('StreamParser', () => {
  test('gives what parsing the whole text gives, however the text arrives', () => {
    const check = (source: string, step: number) => {
      const parser = new StreamParser();
      for (let end = 0; end < source.length; end += step) parser.parse(source.slice(0, end), repair);
      expect(outline(parser.parse(source))).toBe(outline(parse(source)));
    };
    fc.assert(fc.property(markdown, fc.integer({ min: 1, max: 9 }), check), seeded);
  });

  test('reuses finished blocks, and starts over when the text is replaced', () => {
    const parser = new StreamParser();
    const [first] = parser.parse('a\n\nb\n\nc');
    expect(parser.parse('a\n\nb\n\nc\n\nd')[0]).toBe(first);
    expect(outline(parser.parse('x'))).toBe('p(x)');
  });

  test.each([
    ['a **bo', 'p(a strong(bo))'],
    ['see [the docs](https://exa', 'p(see the docs)'],
    ['```\na **b', 'code{a **b}'],
  ])('closes what %j left open', (source, expected) => {
    expect(outline(new StreamParser().parse(source, repair))).toBe(expected);
  });
});

describe('withSeam', () => {
  test.each([
    ['a **bold** b', 4, 'p(a strong(bo{seam}ld) b)'],
    ['a\n\nb', 1, 'p(a{seam})p(b)'],
    ['```\ncode\n```\nb', 2, 'code{code}{seam}p(b)'],
    ['a😀', 2, 'p(a{seam}😀)'],
  ])('%j at %i', (source, offset, expected) => {
    expect(outline(withSeam(parse(source), offset))).toBe(expected);
  });

  test('adds one mark and changes nothing else', () => {
    const check = (source: string, offset: number) => {
      const parts = outline(withSeam(parse(source), offset)).split('{seam}');
      expect(parts).toHaveLength(2);
      expect(parts.join('')).toBe(outline(parse(source)));
    };
    fc.assert(fc.property(markdown, fc.nat(80), check), seeded);
  });
});

test('steadyText leaves a selection alone while the text after it changes', () => {
  const element = document.createElement('span');
  steadyText('keep this $x')(element);
  const range = document.createRange();
  range.setStart(element.firstChild!, 5);
  range.setEnd(element.firstChild!, 9);

  for (const text of ['keep this $x^', 'keep this ', 'keep this and more']) {
    steadyText(text)(element);
    expect([element.textContent, range.toString()]).toEqual([text, 'this']);
  }
});

test.each([
  ['```', false],
  ['```mermaid\npie', false],
  ['```mermaid\npie\n``', false],
  ['````md\n```', false],
  ['~~~md\n```\n', false],
  ['```mermaid\npie\n```', true],
  ['````md\n```\n````\n\nMore', true],
  ['~~~\n~~~', true],
])('of the code in %j, it is known whether its fence has closed', (source, closed) => {
  expect(parse(source)[0]).toMatchObject({ kind: 'code', closed });
});
