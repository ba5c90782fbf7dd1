// @vitest-environment jsdom
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import cases from '../../../app/markup/markuptest/cases.txt?raw';
import pieces from '../../../app/markup/markuptest/pieces.json';
import { parse } from './parse';
import type { MarkdownNode } from './tree';
import { typeset } from './typeset';

const SOURCE_COUNT = 2;

/** Spells a tree as the file of cases does. */
function outline(nodes: MarkdownNode[], parent = ''): string {
  return nodes.map((node) => outlineOf(node, parent)).join('');
}

function outlineOf(node: MarkdownNode, parent: string): string {
  switch (node.kind) {
    case 'element': {
      const { tag, attributes = {}, children } = node;
      const isImplied = ['div', 'thead', 'tbody'].includes(tag) || (tag === 'p' && parent === 'li');
      if (isImplied) return outline(children);
      const value = attributes.href ?? attributes.start;
      const name = tag + (value === undefined ? '' : `=${value}`) + (attributes.dir === 'rtl' ? ':rtl' : '');
      return `‹${name} ${outline(children, tag)}›`;
    }
    case 'citation':
      return node.number <= SOURCE_COUNT ? `‹cite=${node.number} ${node.text}›` : node.text;
    case 'code':
      return `${node.info && `‹info ${node.info}›`}‹pre ${node.text}›`;
    case 'math':
      return `‹math ${node.text.replace(/\s+/g, ' ')}›`;
    case 'image':
      return `‹a=${node.src} ${node.text}›`;
    case 'checkbox':
      return node.checked ? '☑' : '☐';
    case 'text':
      return node.text;
    default:
      return '⏎';
  }
}

describe('the cases that the server runs too', () => {
  for (const entry of cases.split('\n==> ').slice(1)) {
    const [, name, markdown, expected] = /^(.*)\n([^]*)\n<==\n([^]*)$/.exec(entry)!;
    test(name!, () => expect(outline(parse(markdown!))).toBe(expected!.replaceAll('\n', '')));
  }
});

test('no word vanishes, whatever marks stand around it', () => {
  const check = (chosen: string[]) => {
    let count = 0;
    const source = chosen.join('').replaceAll('WORD', () => `w${++count}x`);
    const shown = JSON.stringify(parse(source));
    for (let word = 1; word <= count; word++) expect(shown, source).toContain(`w${word}x`);
  };
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' });
  fc.assert(fc.property(texts, check), {
    seed: 1,
    numRuns: Number(import.meta.env.VITE_MARKDOWN_RUNS ?? 2000),
  });
}, 120_000);

test('paragraphs, headings and cells find their own direction', () => {
  const tags = JSON.stringify(parse('a\n\n# b\n\n|c|\n|-|\n|d|')).match(
    /\w+(?=","attributes":\{"dir":"auto")/g,
  );
  expect(tags).toEqual(['p', 'h1', 'th', 'td']);
});

describe('typeset', () => {
  test('knows chemistry', () => expect(typeset('\\ce{2H2 + O2 -> 2H2O}', false)).toContain('katex-html'));

  test('shows what follows a percent sign', () => {
    expect(typeset('5% + 789', false)?.split('katex-html')[1]).toContain('789');
  });

  test.each(['\\href{https://e.org}{words}', '\\nosuch{words}', '\\frac{words'])(
    'leaves %s as TeX',
    (tex) => {
      expect(typeset(tex, false)).toBeUndefined();
    },
  );
});
