import { pb, slowRequest, type Message } from '../lib/api';

/** File tokens last three minutes. */
const tokenReuse = 60_000;

let held: { login: string; until: number; token: Promise<string> } | undefined;

function fileToken(): Promise<string> {
  const login = pb.authStore.token;
  if (held?.login !== login || held.until < Date.now()) {
    held = { login, until: Date.now() + tokenReuse, token: pb.files.getToken() };
    held.token.catch(() => (held = undefined));
  }
  return held.token;
}

export async function fileUrl(message: string, name: string) {
  return pb.files.getURL({ id: message, collectionName: 'messages' }, name, { token: await fileToken() });
}

/** The name that a stored file was sent with or, failing that, its own without the random part. */
export function originalName({ files, data }: Message, name: string): string {
  const given = data?.fileNames;
  if (Array.isArray(given) && given.length === files.length) return String(given[files.indexOf(name)]);
  return name.replace(/_[a-z0-9]{10}(?=\.|$)/, '');
}

export async function downloadFile(message: Message, name: string): Promise<File> {
  const url = await fileUrl(message.id, name);
  const blob = await fetchBlob(url).catch((cause: unknown) => {
    throw new Error(`“${originalName(message, name)}” could not be fetched from the server.`, { cause });
  });
  return new File([blob], originalName(message, name), { type: blob.type });
}

async function fetchBlob(url: string): Promise<Blob> {
  const response = await fetch(url, slowRequest());
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.blob();
}
