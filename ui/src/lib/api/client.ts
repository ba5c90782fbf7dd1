import PocketBase, { type RecordService, type SendOptions } from 'pocketbase';
import { timeoutFor } from './deadline';
import type { Agent, Feedback, Message, Provider, Session, Task, User, Workspace } from './types';

interface Client extends PocketBase {
  collection(name: 'users'): RecordService<User>;
  collection(name: 'workspaces'): RecordService<Workspace>;
  collection(name: 'providers'): RecordService<Provider>;
  collection(name: 'agents'): RecordService<Agent>;
  collection(name: 'sessions'): RecordService<Session>;
  collection(name: 'messages'): RecordService<Message>;
  collection(name: 'tasks'): RecordService<Task>;
  collection(name: 'feedback'): RecordService<Feedback>;
  collection(name: string): RecordService;
}

export const pb = new PocketBase('/') as Client;

// By default the SDK aborts a request when another goes to the same path, which would drop sends.
pb.autoCancellation(false);

// A caller that brings a signal has chosen its own deadline.
pb.beforeSend = (url, options) => {
  options.signal ??= AbortSignal.timeout(timeoutFor(options.body));
  return { url, options };
};

pb.afterSend = (response, data, options?: SendOptions) => {
  // A refused login signs the user out. An answer to a request sent with an earlier login says nothing of this one.
  if (response.status === 401 && options?.headers?.Authorization === pb.authStore.token) pb.authStore.clear();
  // The SDK turns a body that was cut off, or a captive portal's page, into {} and calls it a success.
  if (response.status === 200 && !Array.isArray(data) && !Object.keys(data).length) {
    throw new Error('The answer did not arrive whole.');
  }
  return data;
};
