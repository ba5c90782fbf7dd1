import type { RecordAuthResponse } from 'pocketbase';
import { pb, statusOf } from '../../lib/api';
import { secondFactorOf } from './signInFlow.svelte';

/** No answer, a proxy's, or the refusal that a repeat gets once the first try has used up its token. */
const mayBeDone = (status: number) => [0, 401, 403, 502, 504].includes(status);

interface Login {
  email: string;
  password: string;
}

/** Signs in with a login that has just been made or changed. A second factor is left to the sign-in page. */
export async function signInAnew({ email, password }: Login): Promise<RecordAuthResponse | undefined> {
  try {
    return await pb.collection('users').authWithPassword(email.trim(), password);
  } catch (error) {
    if (!secondFactorOf(error)) throw error;
    pb.authStore.clear();
  }
}

/**
 * For the `catch` of a request that makes or changes a login. It cannot be repeated, since it ends the token that
 * allowed it. So when its outcome is unknown, signing in with the new login shows whether it got through.
 */
export function signInIfDone(login: Login) {
  return async (error: unknown): Promise<RecordAuthResponse | undefined> => {
    if (!mayBeDone(statusOf(error))) throw error;
    return signInAnew(login).catch(() => Promise.reject(error));
  };
}
