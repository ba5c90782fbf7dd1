import { kindOf, type FileKind } from './fileKinds';

const nouns: Partial<Record<FileKind, string>> = { pdf: 'page', slides: 'slide', sheet: 'sheet' };

/** What a file's pages are called, if it has any. */
export function pageNoun(name: string): string | undefined {
  return nouns[kindOf(name) ?? 'text'];
}
