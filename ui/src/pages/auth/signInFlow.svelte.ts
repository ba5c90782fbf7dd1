import { ClientResponseError, type AuthMethodsList, type AuthProviderInfo } from 'pocketbase';
import { Submission } from '../../components/submission.svelte';
import { errorMessage, pb, requestTimeout, statusOf } from '../../lib/api';
import { loginHeader, loginRefusedAt } from '../../lib/api/client';
import { t } from '../../lib/i18n';

type Method = 'password' | 'otp' | 'oauth2';

const users = pb.collection('users');
let signedInAt = 0;

/** The id under which the server waits for a second factor, if that is what an error says. */
export function secondFactorOf(error: unknown): string | undefined {
  return error instanceof ClientResponseError ? error.response.mfaId : undefined;
}

/** One person's way through signing in: a first method, and a second where the server asks for one. */
export class SignInFlow {
  readonly form = new Submission();
  email = $state('');
  methods = $state.raw<AuthMethodsList>();
  /** The method that has passed, while a second is due. */
  first = $state.raw<{ method: Method; mfaId: string }>();
  /** Names the code that has been mailed. */
  otpId = $state('');

  constructor() {
    // A login that is refused moments after it was given cannot have reached the server.
    if (loginRefusedAt > signedInAt && loginRefusedAt - signedInAt < requestTimeout) {
      this.form.failure = t(
        'Your login did not reach the server. A proxy in front of Chatkeep must pass on the header {name}.',
        { name: loginHeader },
      );
    }
  }

  async loadMethods(): Promise<void> {
    this.methods = await users.listAuthMethods();
  }

  /** Until the server has said, a password is all that is offered. */
  offers(method: Method): boolean {
    return this.first?.method !== method && (this.methods?.[method].enabled ?? method === 'password');
  }

  async withPassword(password: string): Promise<void> {
    const wrong = t('The email or the password is wrong.');
    await this.#try('password', wrong, (query) => users.authWithPassword(this.email, password, { query }));
    if (this.first?.method !== 'password') return;
    if (!this.methods) await this.loadMethods();
    if (this.offers('otp')) await this.mailCode();
  }

  async mailCode(): Promise<void> {
    ({ otpId: this.otpId } = await users.requestOTP(this.email));
  }

  async withCode(code: string): Promise<void> {
    const wrong = t('This code is wrong, or has expired.');
    await this.#try('otp', wrong, (query) =>
      users.authWithOTP(this.otpId, code.replace(/\s/g, ''), { query }),
    );
    if (this.first?.method === 'otp') this.otpId = '';
  }

  // Not a submission: nothing reports that the provider's window was closed, so it would stay busy for ever.
  withProvider({ name, displayName }: AuthProviderInfo): void {
    this.form.failure = '';
    const wrong = t('An admin finds the cause in the server’s log.');
    this.#try('oauth2', wrong, (query) => users.authWithOAuth2({ provider: name, query })).catch((error) => {
      const cause = errorMessage(error);
      this.form.failure = t('Signing in with {name} failed. {cause}', { name: displayName, cause });
    });
  }

  startOver(): void {
    this.first = undefined;
    this.otpId = this.form.failure = '';
  }

  async #try(method: Method, wrong: string, request: (query: object) => Promise<unknown>): Promise<void> {
    try {
      await request(this.first ? { mfaId: this.first.mfaId } : {});
      signedInAt = Date.now();
    } catch (error) {
      const mfaId = secondFactorOf(error);
      if (mfaId) return void (this.first = { method, mfaId });
      if (statusOf(error) !== 400) throw error;
      // PocketBase has only its words to tell a wrong factor from a first one that no longer counts.
      if (!(error as Error).message.includes('MFA')) throw new Error(wrong, { cause: error });
      this.startOver();
      throw new Error(t('The first step has expired, or was for another account. Sign in again.'), {
        cause: error,
      });
    }
  }
}
