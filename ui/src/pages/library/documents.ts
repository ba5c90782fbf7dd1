import type { BaseRecord } from '../../lib/api';
import { formatNumber, fromServer, plural, t } from '../../lib/i18n';
import { countPages, hasPages } from '../../lib/pages';

export type Status = 'queued' | 'reading' | 'ready' | 'failed';

export interface LibraryDocument extends BaseRecord {
  collectionName: string;
  file: string;
  name: string;
  size: number;
  status: Status;
  error: string;
  /** These four describe the text that searches find, which is the old file's until a new one is ready. */
  pages: number;
  scannedPages: number;
  passages: number;
  assumedEncoding: string;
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
  if (bytes < 2 ** 20) return t('{size} KB', { size: Math.ceil(bytes / 1024) });
  return t('{size} MB', {
    size: formatNumber(bytes / 2 ** 20, { minimumFractionDigits: 1, maximumFractionDigits: 1 }),
  });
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
  assumedEncoding: encoding,
}: LibraryDocument): string {
  const earlier = passages ? ` ${t('The earlier version is still searched.')}` : '';
  if (status === 'failed') return fromServer(error) + earlier;
  if (status !== 'ready') return formatSize(size) + (earlier && ` ·${earlier}`);
  const scanned =
    scannedPages &&
    plural(scannedPages, '{count} scanned page not searched', '{count} scanned pages not searched');
  const assumed = encoding && t('Read as {encoding}', { encoding });
  return [hasPages(name) && countPages(name, pages), formatSize(size), scanned, assumed]
    .filter(Boolean)
    .join(' · ');
}
