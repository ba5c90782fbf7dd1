import { pb, slowRequest, type Message, type ToolCall } from '../lib/api';
import { t } from '../lib/i18n';
import { saveBlob } from '../lib/saveBlob';

/** A file that the server keeps with a record. */
export interface ServerFile {
  collection: 'messages' | 'tool_calls' | 'documents';
  record: string;
  /** The stored name. */
  name: string;
  /** The name that people know it by. */
  label: string;
  /** The encoding that the server assumed for a text file, if the file left it in doubt. */
  encoding?: string;
}

/** File tokens last three minutes. */
export const tokenReuse = 60_000;

let held: { login: string; until: number; token: Promise<string> } | undefined;

function fileToken(): Promise<string> {
  const login = pb.authStore.token;
  if (held?.login !== login || held.until < Date.now()) {
    held = { login, until: Date.now() + tokenReuse, token: pb.files.getToken() };
    held.token.catch(() => (held = undefined));
  }
  return held.token;
}

export async function fileUrl({ collection, record, name }: Omit<ServerFile, 'label'>) {
  return pb.files.getURL({ id: record, collectionName: collection }, name, { token: await fileToken() });
}

const withoutRandomPart = (name: string) => name.replace(/_[a-z0-9]{10}(?=\.|$)/, '');

export function fileOfMessage({ id, files, data }: Message, name: string): ServerFile {
  // The lists in `data` have an entry for each file.
  const entryOf = (list: unknown) =>
    Array.isArray(list) && list.length === files.length ? String(list[files.indexOf(name)]) : undefined;
  const label = entryOf(data?.fileNames) ?? withoutRandomPart(name);
  return { collection: 'messages', record: id, name, label, encoding: entryOf(data?.fileEncodings) };
}

export function fileOfCall({ id }: ToolCall, name: string): ServerFile {
  return { collection: 'tool_calls', record: id, name, label: withoutRandomPart(name) };
}

export async function downloadFile(file: ServerFile): Promise<File> {
  const url = await fileUrl(file);
  const blob = await fetchBlob(url).catch((cause: unknown) => {
    throw new Error(t('“{name}” could not be fetched from the server.', { name: file.label }), { cause });
  });
  return new File([blob], file.label, { type: blob.type });
}

/** Saved from memory, the file keeps its own name and not the stored one. */
export async function saveFile(file: ServerFile) {
  saveBlob(await downloadFile(file), file.label);
}

async function fetchBlob(url: string): Promise<Blob> {
  const response = await fetch(url, slowRequest());
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.blob();
}
