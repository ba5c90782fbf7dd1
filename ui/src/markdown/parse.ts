import type { MarkedToken, Token, Tokens } from 'marked';
import type { PlainToken } from './bounded';
import { lex, type MathToken } from './lexer';
import type { Attributes, MarkdownNode } from './tree';

/** A top-level block, with the source that it came from. */
export interface Block {
  raw: string;
  nodes: MarkdownNode[];
}

const LINK = /^(?:https?:\/\/|mailto:|\/(?![/\\]))/i;
const ENTITY = /&[a-z][a-z\d]{1,31};/gi;
const IMAGE = /^(?:https?:\/\/|data:image\/(?:png|jpeg|gif|webp);base64,)/i;

export function parseBlocks(source: string): Block[] {
  return lex(source).map((token) => {
    const nodes = convert(token, {});
    return { raw: token.raw, nodes: token.type === 'plain' ? [element('p', nodes)] : nodes };
  });
}

export const parse = (source: string) => parseBlocks(source).flatMap((block) => block.nodes);

interface Place {
  inLink?: boolean;
}

function convert(anyToken: Token, place: Place): MarkdownNode[] {
  const token = anyToken as MarkedToken | MathToken | PlainToken;
  const inner = (tokens: Token[], inLink = place.inLink) =>
    tokens.flatMap((child) => convert(child, { inLink }));

  switch (token.type) {
    case 'space':
    case 'def':
      return [];
    case 'text':
      // An item of a tight list is a paragraph too, so that it stays the same element when the list turns loose.
      return [token.tokens ? element('p', inner(token.tokens)) : text(decodeEntities(token.text))];
    case 'plain':
      return [element('span', [text(token.raw.trimEnd())], { style: 'white-space: pre-wrap' })];
    case 'escape':
      return [text(token.text)];
    case 'paragraph':
      return [element('p', inner(token.tokens))];
    case 'heading':
      return [element(`h${token.depth}`, inner(token.tokens))];
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return [element(token.type, inner(token.tokens))];
    case 'codespan':
      return [element('code', [text(token.text)])];
    case 'br':
    case 'html':
      return [{ kind: 'void', tag: 'br' }];
    case 'hr':
      return [{ kind: 'void', tag: 'hr' }];
    case 'checkbox':
      return [{ kind: 'checkbox', checked: token.checked }];
    case 'list': {
      const start = token.start === '' ? undefined : token.start;
      return [element(token.ordered ? 'ol' : 'ul', inner(token.items), { start })];
    }
    case 'list_item':
      return [element('li', inner(token.tokens))];
    case 'table':
      return [table(token, inner)];
    case 'code':
      return [{ kind: 'code', text: token.text, language: token.lang?.split(/\s/, 1)[0] ?? '' }];
    case 'math':
      return [{ kind: 'math', text: token.text, display: token.display }];
    case 'link': {
      const href = token.autolink ? token.href : decodeEntities(token.href);
      const label = token.autolink ? [text(token.text)] : inner(token.tokens, true);
      if (!LINK.test(href)) return label;
      return [element('a', label, { href, target: '_blank', rel: 'noopener noreferrer' })];
    }
    case 'image': {
      const src = decodeEntities(token.href);
      // An image's button cannot sit inside a link.
      if (place.inLink || !IMAGE.test(src)) return [text(token.text)];
      return [{ kind: 'image', text: token.text, src }];
    }
  }
}

function table(token: Tokens.Table, inner: (tokens: Token[]) => MarkdownNode[]): MarkdownNode {
  const cell = ({ header, tokens, align }: Tokens.TableCell) =>
    element(header ? 'th' : 'td', inner(tokens), { 'data-align': align ?? undefined });
  const row = (cells: Tokens.TableCell[]) => element('tr', cells.map(cell));
  const sections = [element('thead', [row(token.header)]), element('tbody', token.rows.map(row))];
  const style = `--columns: ${token.header.length}`;
  // A wide table scrolls sideways, which the keyboard can do only to something that takes focus.
  return element('div', [element('table', sections)], { class: 'table', tabindex: 0, style });
}

function element(tag: string, children: MarkdownNode[], attributes?: Attributes): MarkdownNode {
  return { kind: 'element', tag, attributes, children };
}

function text(value: string): MarkdownNode {
  return { kind: 'text', text: value };
}

function decodeEntities(value: string): string {
  const entities = value.match(ENTITY);
  if (!entities) return value;
  // One run of the HTML parser serves them all. No entity decodes to a plain space.
  const template = document.createElement('template');
  template.innerHTML = entities.join(' ');
  const decoded = template.content.textContent.split(' ');
  let next = 0;
  return value.replace(ENTITY, () => decoded[next++]!);
}
