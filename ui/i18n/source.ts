import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'svelte/compiler';

/** A node of Svelte's syntax tree, which has TypeScript's within it. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the walk goes through nodes of every kind
export type SyntaxNode = { type: string; start: number; [field: string]: any };

export interface Source {
  path: string;
  code: string;
  /** Calls `visit` with every node and its ancestors, the nearest first. */
  walk(visit: (node: SyntaxNode, ancestors: SyntaxNode[]) => void): void;
}

export function filesIn(folder: string, pattern: RegExp): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
    .sort();
}

export function parseSource(path: string, text: string): Source {
  // A module is parsed as a component's script, in which a closing tag would end it.
  const code = path.endsWith('.svelte')
    ? text
    : `<script lang="ts" module>${text.replaceAll('</script', '')}</script>`;
  const { module, instance, fragment } = parse(code, { modern: true, filename: path });
  return { path, code, walk: (visit) => walk([module, instance, fragment], [], visit) };
}

function walk(value: unknown, ancestors: SyntaxNode[], visit: Parameters<Source['walk']>[0]) {
  if (!value || typeof value !== 'object') return;
  const node = 'type' in value ? (value as SyntaxNode) : undefined;
  if (node) visit(node, ancestors);
  const line = node ? [node, ...ancestors] : ancestors;
  for (const child of Object.values(value)) walk(child, line, visit);
}

/** The app's components and modules. Paths start at ui/, where npm runs its scripts. */
export function readSources(): Source[] {
  return filesIn('src', /(?<!\.test)\.(?:svelte|ts)$/).map((path) =>
    parseSource(path, readFileSync(path, 'utf8')),
  );
}

export function isTranslating(node: SyntaxNode): boolean {
  return node.type === 'CallExpression' && ['t', 'plural'].includes(node.callee.name);
}

/** The arguments of `t` or `plural` that hold its English. */
export function englishOf(call: SyntaxNode): SyntaxNode[] {
  return call.callee.name === 't' ? call.arguments.slice(0, 1) : call.arguments.slice(1, 3);
}
