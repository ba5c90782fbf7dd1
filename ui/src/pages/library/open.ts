import { toastError } from '../../components/toast.svelte';
import { pb } from '../../lib/api';
import type { LibraryDocument } from './documents';

/** Shows a PDF in a new tab, at a page if one is given, and downloads any other file. */
export async function openDocument(id: string, name: string, page?: number): Promise<void> {
  // Browsers allow a new tab only during the click, and the address takes a request to make.
  const tab = /\.pdf$/i.test(name) ? window.open() : null;
  try {
    const [record, token] = await Promise.all([
      pb.collection('documents').getOne<LibraryDocument>(id),
      pb.files.getToken(),
    ]);
    const url = new URL(pb.files.getURL(record, record.file, { token, download: !tab }), document.baseURI);
    if (page) url.hash = `page=${page}`;
    if (tab) tab.location.replace(url);
    else Object.assign(document.createElement('a'), { href: url.href, download: record.name }).click();
  } catch (error) {
    tab?.close();
    toastError(error);
  }
}
