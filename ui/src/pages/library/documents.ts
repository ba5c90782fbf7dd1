import type { BaseRecord } from '../../lib/api';
import { pageNoun } from '../../lib/pageNoun';
import { counted } from '../history/tools/words';

export type Status = 'queued' | 'reading' | 'ready' | 'failed';

export interface LibraryDocument extends BaseRecord {
  collectionName: string;
  file: string;
  name: string;
  size: number;
  status: Status;
  error: string;
  /** These three describe the text that searches find, which is the old file's until a new one is ready. */
  pages: number;
  scannedPages: number;
  passages: number;
}

export interface FoundPassage {
  document: string;
  name: string;
  page: number;
  text: string;
}

/** Whose library it is, as the field and the id that the API takes. */
export interface Holder {
  field: 'workspace' | 'agent';
  id: string;
}

export const documentsPath = '/api/collections/documents/records';

function formatSize(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** The line under a document's name. */
export function describe({
  name,
  size,
  status,
  error,
  pages,
  scannedPages,
  passages,
}: LibraryDocument): string {
  const earlier = passages ? ' The earlier version is still searched.' : '';
  if (status === 'failed') return error + earlier;
  if (status !== 'ready') return formatSize(size) + (earlier && ` ·${earlier}`);
  const noun = pageNoun(name);
  const scanned = scannedPages && `${counted(scannedPages, 'scanned page')} not searched`;
  return [noun && counted(pages, noun), formatSize(size), scanned].filter(Boolean).join(' · ');
}
