import { pb } from '../../../lib/api';
import { withBase } from '../../../lib/base';

/** Has the browser stream an export to disk. A link carries no login, so it takes a ticket first. */
export async function download(path: string, query: Record<string, string | boolean> = {}): Promise<void> {
  const { url } = await pb.send<{ url: string }>(path, { method: 'POST', query });
  Object.assign(document.createElement('a'), { href: withBase(url), download: '' }).click();
}

/** For admins: saves the zip of one person's chats. The server refuses where admins do not read chats. */
export function exportPerson(user: string): Promise<void> {
  return download('/api/chat/export', { owner: user });
}
