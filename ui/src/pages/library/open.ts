import { fileUrl, saveFile, type ServerFile } from '../../chat/files';
import { toastError } from '../../components/toast.svelte';
import { pb } from '../../lib/api';
import { kindOf } from '../../lib/fileKinds';
import type { LibraryDocument } from './documents';

export async function fileOfDocument(id: string): Promise<ServerFile> {
  // `fetchRecord` is given up when the page has stood still, as it can while a new tab opens.
  const { file, name } = await pb.collection('documents').getOne<LibraryDocument>(id);
  return { collection: 'documents', record: id, name: file, label: name };
}

/** Shows a PDF in a new tab, at a page if one is given, and downloads any other file. */
export async function openDocument(id: string, name: string, page?: number): Promise<void> {
  // Browsers allow a new tab only during the click, and the address takes a request to make.
  const tab = kindOf(name) === 'pdf' ? window.open() : null;
  try {
    const file = await fileOfDocument(id);
    if (tab) tab.location.replace((await fileUrl(file)) + (page ? `#page=${page}` : ''));
    else await saveFile(file);
  } catch (error) {
    tab?.close();
    toastError(error);
  }
}
