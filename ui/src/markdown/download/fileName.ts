import { kindOfCode } from '../codeKind';

/** The extension of each language whose name is not one. */
const EXTENSIONS = new Map(
  Object.entries({
    bash: 'sh',
    batch: 'bat',
    'c#': 'cs',
    'c++': 'cpp',
    clojure: 'clj',
    csharp: 'cs',
    elixir: 'ex',
    erlang: 'erl',
    fsharp: 'fs',
    golang: 'go',
    haskell: 'hs',
    javascript: 'js',
    julia: 'jl',
    kotlin: 'kt',
    latex: 'tex',
    markdown: 'md',
    mermaid: 'mmd',
    nginx: 'conf',
    objectivec: 'm',
    perl: 'pl',
    powershell: 'ps1',
    protobuf: 'proto',
    python: 'py',
    ruby: 'rb',
    rust: 'rs',
    shell: 'sh',
    terraform: 'tf',
    typescript: 'ts',
  }),
);

const OWN_EXTENSIONS = new Set([
  ...EXTENSIONS.values(),
  ...'c css csv dart diff graphql h html ini java json jsonl jsx less lua php r scala scss sql'.split(' '),
  ...'svelte svg swift toml tsv tsx txt vue xml yaml yml zig zsh'.split(' '),
]);

const WHOLE_NAMES = new Map([
  ['dockerfile', 'Dockerfile'],
  ['makefile', 'Makefile'],
]);

/**
 * A name for a block of code: the one on its fence, as in `python title="app.py"`, or in a comment on its first line.
 * The text is a model's, so a name counts only with a known extension, and never with its folders.
 */
export function fileNameOf(info: string, code: string): string {
  const language = info.split(/[\s:]/, 1)[0]!.toLowerCase();
  const comment = /^(?:#|\/\/|--|\/\*|<!--) *(?:file(?:name)?: *)?(\S+) *(?:\*\/|-->)?$/i;
  const candidates = [
    ...info.split(/[\s:="']/),
    comment.exec(code.slice(0, 200).split('\n', 1)[0]!)?.[1] ?? '',
  ];
  const named = candidates.map((path) => path.split('/').at(-1)!).find(isFileName);
  return named ?? WHOLE_NAMES.get(language) ?? defaultName(language, code);
}

function isFileName(name: string): boolean {
  const extension = /^\w[\w.-]{0,80}\.(\w+)$/.exec(name)?.[1];
  return !!extension && OWN_EXTENSIONS.has(extension.toLowerCase());
}

function defaultName(language: string, code: string): string {
  const kind = kindOfCode(language, code);
  if (kind) return { diagram: 'diagram.mmd', html: 'page.html', svg: 'picture.svg' }[kind];
  return `code.${EXTENSIONS.get(language) ?? (OWN_EXTENSIONS.has(language) ? language : 'txt')}`;
}
