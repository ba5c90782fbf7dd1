import type { RecordAuthResponse } from 'pocketbase';
import { pb, statusOf } from '../../lib/api';

/** No answer, a proxy's, or the refusal that a repeat gets once the first try has used up its token. */
const mayBeDone = (status: number) => [0, 401, 403, 502, 504].includes(status);

/**
 * For the `catch` of a request that makes or changes a login. It cannot be repeated, since it ends the token that
 * allowed it. So when its outcome is unknown, signing in with the new login shows whether it got through.
 */
export function signInIfDone({ email, password }: { email: string; password: string }) {
  return async (error: unknown): Promise<RecordAuthResponse> => {
    if (!mayBeDone(statusOf(error))) throw error;
    return pb
      .collection('users')
      .authWithPassword<RecordAuthResponse['record']>(email.trim(), password)
      .catch(() => Promise.reject(error));
  };
}
