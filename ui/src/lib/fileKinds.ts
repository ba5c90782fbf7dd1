/** What a file is to a reader, by the ending of its name. The server's list is in app/extract/extract.go. */
export type FileKind = 'picture' | 'pdf' | 'document' | 'sheet' | 'slides' | 'book' | 'table' | 'text';

const endings: Record<FileKind, string[]> = {
  picture: ['png', 'jpg', 'jpeg', 'webp', 'gif'],
  pdf: ['pdf'],
  document: ['docx', 'docm', 'odt', 'rtf'],
  sheet: ['xlsx', 'xlsm'],
  slides: ['pptx', 'pptm', 'ppsx'],
  book: ['epub'],
  table: ['csv', 'tsv'],
  text: ['txt', 'text', 'md', 'markdown', 'html', 'htm', 'xhtml'],
};

export function endingOf(name: string): string {
  return /\.([^.]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
}

export function kindOf(name: string): FileKind | undefined {
  const ending = endingOf(name);
  return (Object.keys(endings) as FileKind[]).find((kind) => endings[kind].includes(ending));
}
