import type { MarkedToken, Token, Tokens } from 'marked';
import { withBase } from '../lib/base';
import type { PlainToken } from './bounded';
import { withCitations } from './citations';
import { lex, type MathToken } from './lexer';
import { directionOf, textOf, type Attributes, type MarkdownNode } from './tree';

/** A top-level block, with the source that it came from. */
export interface Block {
  raw: string;
  nodes: MarkdownNode[];
}

const LINK = /^(?:https?:\/\/|mailto:|\/(?![/\\]))/i;
const ENTITY = /&[a-z][a-z\d]{1,31};/gi;
const IMAGE = /^(?:https?:\/\/|data:image\/(?:png|jpeg|gif|webp);base64,)/i;

export function parseBlocks(source: string): Block[] {
  const { tokens, usedLabels } = lex(source);
  return tokens.map((token) => {
    const nodes = convert(token, { usedLabels });
    return { raw: token.raw, nodes: token.type === 'plain' ? [block('p', nodes)] : nodes };
  });
}

export const parse = (source: string) => parseBlocks(source).flatMap((block) => block.nodes);

interface Place {
  inLink?: boolean;
  /** A label leaves the set at its first definition, so that a second one is shown. */
  usedLabels: Set<string>;
}

type Convert = (tokens: Token[]) => MarkdownNode[];

function convert(anyToken: Token, place: Place): MarkdownNode[] {
  const token = anyToken as MarkedToken | MathToken | PlainToken;
  const inner: Convert = (tokens) => tokens.flatMap((child) => convert(child, place));

  switch (token.type) {
    case 'space':
      return [];
    case 'def':
      return place.usedLabels.delete(token.tag) ? [] : [definition(token)];
    case 'text': {
      // An item of a tight list is a paragraph too, so that it stays the same element when the list turns loose.
      if (token.tokens) return [block('p', inner(token.tokens))];
      const words = decodeEntities(token.text);
      return place.inLink ? [text(words)] : withCitations(words);
    }
    case 'plain':
      return [element('span', [text(token.raw.trimEnd())], { style: 'white-space: pre-wrap' })];
    case 'escape':
      return [text(token.text)];
    case 'paragraph':
      return [block('p', inner(token.tokens))];
    case 'heading':
      return [block(`h${token.depth}`, inner(token.tokens))];
    case 'blockquote':
      return [container('blockquote', inner(token.tokens))];
    case 'strong':
    case 'em':
    case 'del':
      return [element(token.type, inner(token.tokens))];
    case 'codespan':
      return [element('code', [text(token.text)], { dir: 'ltr' })];
    case 'br':
    case 'html':
      return [{ kind: 'void', tag: 'br' }];
    case 'hr':
      return [{ kind: 'void', tag: 'hr' }];
    case 'checkbox':
      return [{ kind: 'checkbox', checked: token.checked }];
    case 'list':
      return token.ordered ? numberedLists(token.items, inner) : [container('ul', inner(token.items))];
    case 'list_item':
      return [container('li', inner(token.tokens))];
    case 'table':
      return [table(token, inner)];
    case 'code':
      return [{ kind: 'code', text: token.text, info: token.lang ?? '', closed: hasClosingFence(token) }];
    case 'math':
      return [{ kind: 'math', text: token.text, display: token.display }];
    case 'link':
    case 'image':
      return link(token, place);
  }
}

/** A closing fence ends the source and not the text. A shorter fence inside the code ends both. */
function hasClosingFence({ raw, text }: Tokens.Code): boolean {
  const lastLine = (source: string) => source.slice(source.lastIndexOf('\n') + 1).trim();
  const source = raw.trimEnd();
  const end = lastLine(source);
  return source.includes('\n') && /^(?:`{3,}|~{3,})$/.test(end) && end !== lastLine(text.trimEnd());
}

/** A link that cannot be followed has its address and title spelled out. */
function link(token: Tokens.Link | Tokens.Image, place: Place): MarkdownNode[] {
  if (token.type === 'link' && token.autolink) {
    const label = [text(token.text)];
    return LINK.test(token.href) && !place.inLink ? [anchor(label, token.href)] : label;
  }
  const address = decodeEntities(token.href);
  const title = decodeEntities(token.title ?? '') || undefined;
  const label = token.tokens.flatMap((child) => convert(child, { ...place, inLink: true }));
  // Neither a link nor an image's button can sit inside a link.
  if (!place.inLink && token.type === 'image' && IMAGE.test(address)) {
    return [{ kind: 'image', text: textOf(label), src: address, title }];
  }
  if (!place.inLink && token.type === 'link' && LINK.test(address)) {
    return [anchor(label.length ? label : [text(address)], address, title)];
  }
  const target = [address, title].filter(Boolean).join(' ');
  return target ? [...label, text(label.length ? ` (${target})` : target)] : label;
}

function anchor(label: MarkdownNode[], href: string, title?: string): MarkdownNode {
  return element('a', label, { href: withBase(href), title, target: '_blank', rel: 'noopener noreferrer' });
}

/** Shows a link's definition as it was written. */
function definition({ raw, href }: Tokens.Def): MarkdownNode {
  const source = raw.trim();
  const start = /^https?:\/\//i.test(href) ? source.indexOf(href) : -1;
  if (start < 0) return block('p', [text(source)]);
  const [before, after] = [source.slice(0, start), source.slice(start + href.length)];
  return block('p', [text(before), anchor([text(href)], href), text(after)]);
}

/** Each item keeps its number, so a list starts again where they jump. One that is numbered 1 throughout counts up. */
function numberedLists(items: Tokens.ListItem[], inner: Convert): MarkdownNode[] {
  const numbers = items.map((item) => parseInt(item.raw, 10));
  const countsUp = numbers.every((number) => number === 1);
  const starts = [...numbers.keys()].filter(
    (at) => at === 0 || (!countsUp && numbers[at] !== numbers[at - 1]! + 1),
  );
  return starts.map((at, run) =>
    container('ol', inner(items.slice(at, starts[run + 1])), { start: numbers[at] }),
  );
}

function table(token: Tokens.Table, inner: Convert): MarkdownNode {
  const cell = ({ header, tokens, align }: Tokens.TableCell) =>
    block(header ? 'th' : 'td', inner(tokens), { 'data-align': align ?? undefined });
  const row = (cells: Tokens.TableCell[]) => element('tr', cells.map(cell));
  const sections = [element('thead', [row(token.header)]), element('tbody', token.rows.map(row))];
  const style = `--columns: ${token.header.length}`;
  // A wide table scrolls sideways, which the keyboard can do only to something that takes focus.
  return container('div', [element('table', sections)], { class: 'table', tabindex: 0, style });
}

/** A run of text, which takes its direction from its own first letter. */
function block(tag: string, children: MarkdownNode[], attributes?: Attributes): MarkdownNode {
  return element(tag, children, { ...attributes, dir: 'auto' });
}

/** `dir="auto"` passes over children with a direction of their own, so a holder of blocks is told one. */
function container(tag: string, children: MarkdownNode[], attributes?: Attributes): MarkdownNode {
  return element(tag, children, { ...attributes, dir: directionOf(children) });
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
