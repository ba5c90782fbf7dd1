import { RIGHT_TO_LEFT } from './scripts';

/**
 * What a message renders to. Text never passes through an HTML parser on its way here or from here to the page,
 * so there is nothing to sanitise: an element or attribute exists only if `parse.ts` names it.
 */
export type MarkdownNode =
  | { kind: 'text'; text: string }
  | { kind: 'element'; tag: string; attributes?: Attributes; children: MarkdownNode[] }
  | { kind: 'void'; tag: 'br' | 'hr' }
  | { kind: 'checkbox'; checked: boolean }
  | { kind: 'code'; text: string; info: string; closed: boolean }
  | { kind: 'math'; text: string; display: boolean }
  | { kind: 'image'; text: string; src: string; title?: string }
  | { kind: 'citation'; text: string; number: number }
  | { kind: 'seam' };

export type Attributes = Record<string, string | number | undefined>;

export function textLength(nodes: MarkdownNode[]): number {
  let length = 0;
  for (const node of nodes) {
    if (node.kind === 'element') length += textLength(node.children);
    else if ('text' in node) length += node.text.length;
  }
  return length;
}

export function textOf(nodes: MarkdownNode[]): string {
  return nodes
    .map((node) => (node.kind === 'element' ? textOf(node.children) : 'text' in node ? node.text : ''))
    .join('');
}

/** The direction of the first letter outside code and formulas. */
export function directionOf(nodes: MarkdownNode[]): 'ltr' | 'rtl' | undefined {
  for (const node of nodes) {
    const letter = node.kind === 'text' && /\p{L}/u.exec(node.text)?.[0];
    if (letter) return RIGHT_TO_LEFT.test(letter) ? 'rtl' : 'ltr';
    const inner = node.kind === 'element' && node.tag !== 'code' && directionOf(node.children);
    if (inner) return inner;
  }
  return undefined;
}

/**
 * Puts a seam after `offset` characters of rendered text. Working on the tree rather than on the source means that
 * a seam inside `**`, a fence or an address cannot change what the source says. Code and formulas stay whole.
 */
export function withSeam(nodes: MarkdownNode[], offset: number): MarkdownNode[] {
  const seam: MarkdownNode = { kind: 'seam' };
  for (const [index, node] of nodes.entries()) {
    const length = textLength([node]);
    if (length === 0 || offset > length) {
      offset -= length;
      continue;
    }
    let marked: MarkdownNode[] = [node, seam];
    if (node.kind === 'element') {
      marked = [{ ...node, children: withSeam(node.children, offset) }];
    } else if (node.kind === 'text' && offset < length) {
      const before = node.text.slice(0, offset).replace(/[\ud800-\udbff]$/, '');
      marked = [{ ...node, text: before }, seam, { ...node, text: node.text.slice(before.length) }];
    }
    return [...nodes.slice(0, index), ...marked, ...nodes.slice(index + 1)];
  }
  return [...nodes, seam];
}
