import PocketBase, { LocalAuthStore, type RecordService, type SendOptions } from 'pocketbase';
import { base, storageKey } from '../base';
import { t } from '../i18n';
import { timeoutFor } from './deadline';
import type { Agent, Feedback, Folder, Message, Provider, Session, Task, User, Workspace } from './types';

/** The build leaves out the services that only a superuser may call. */
interface Client extends Omit<PocketBase, 'logs' | 'settings' | 'backups' | 'crons' | 'sql'> {
  collection(name: 'users'): RecordService<User>;
  collection(name: 'workspaces'): RecordService<Workspace>;
  collection(name: 'folders'): RecordService<Folder>;
  collection(name: 'providers'): RecordService<Provider>;
  collection(name: 'agents'): RecordService<Agent>;
  collection(name: 'sessions'): RecordService<Session>;
  collection(name: 'messages'): RecordService<Message>;
  collection(name: 'tasks'): RecordService<Task>;
  collection(name: 'feedback'): RecordService<Feedback>;
  collection(name: string): RecordService;
}

/** Authorization is left to the browser, which needs it for a proxy that asks for a password. */
export const loginHeader = 'X-Chatkeep-Authorization';
const logins = new LocalAuthStore(storageKey('pocketbase_auth'));
const origin = globalThis.location?.origin ?? '';

export const pb = new PocketBase(`${origin}${base}/`, logins) as Client;

/** The headers of every request to the server. Only one that does not go through `pb` needs to ask for them. */
export function requestHeaders(login = pb.authStore.token): Record<string, string> {
  return {
    ...(login && { [loginHeader]: login }),
    // The links that the server makes need the path that a proxy has taken off.
    ...(base && { 'X-Forwarded-Prefix': base }),
  };
}

// By default the SDK aborts a request when another goes to the same path, which would drop sends.
pb.autoCancellation(false);

pb.beforeSend = (url, options) => {
  const { Authorization: login = '', ...headers } = options.headers ?? {};
  options.headers = { ...headers, ...requestHeaders(login) };
  // A caller that brings a signal has chosen its own deadline.
  options.signal ??= AbortSignal.timeout(timeoutFor(options.body));
  return { url, options };
};

/** When the server last refused a login that it had never accepted, which signed the user out. */
export let loginRefusedAt = 0;
let loginHasWorked = false;
pb.authStore.onChange((token) => (loginHasWorked &&= !!token));

pb.afterSend = (response, data, options?: SendOptions) => {
  // A refused login signs the user out. An answer to a request sent with an earlier login says nothing of this one.
  // Nor does a proxy's own refusal, which lacks the server's JSON.
  const isRefused = response.status === 401 && data.status === 401;
  if (isRefused && options?.headers?.[loginHeader] === pb.authStore.token) {
    if (!loginHasWorked) loginRefusedAt = Date.now();
    pb.authStore.clear();
  }
  if (response.ok && response.url.includes('/api/chat/boot')) loginHasWorked = true;
  // The SDK turns a body that was cut off, or a captive portal's page, into {} and calls it a success.
  if (response.status === 200 && !Array.isArray(data) && !Object.keys(data).length) {
    throw new Error(t('The answer did not arrive whole.'));
  }
  return data;
};
