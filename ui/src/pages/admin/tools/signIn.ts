import { pb, slowRequest } from '../../../lib/api';

/** Leaves the app for the server's sign-in, which comes back to the account settings. */
export async function signIn(server: string): Promise<void> {
  const path = `/api/chat/tool-accounts/${server}/connect`;
  const { url } = await pb.send<{ url: string }>(path, { method: 'POST', ...slowRequest() });
  location.assign(url);
}
