import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import PocketBase from 'pocketbase';
import { Program } from './program';

const BINARY =
  process.env.CHATKEEP_TEST_BINARY ?? fileURLToPath(new URL('../../../chatkeep', import.meta.url));

export const OWNER = { email: 'owner@example.com', password: 'correct horse battery' };

/** Any command runs the migrations, and this one changes nothing else. */
export async function createTables(dir: string): Promise<void> {
  await promisify(execFile)(BINARY, ['superuser', 'delete', 'nobody@example.com', '--dir', dir]);
}

/** The built binary, serving one data folder at one address however often it is restarted. */
export class Chatkeep extends Program {
  constructor(
    readonly url: string,
    readonly dir: string,
    settings: NodeJS.ProcessEnv,
  ) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('CHATKEEP_'));
    super(BINARY, ['serve', '--http', new URL(url).host, '--dir', dir], `${url}/api/health`, {
      ...Object.fromEntries(inherited),
      ...settings,
    });
  }

  /** The official SDK, signed in. The owner's login also works for `_superusers`. */
  async client({ email, password } = OWNER, collection = 'users'): Promise<PocketBase> {
    const client = new PocketBase(this.url).autoCancellation(false);
    await client.collection(collection).authWithPassword(email, password);
    return client;
  }

  /** Creates `<name>@example.com` with the owner's password, and signs them in. */
  async addUser(name: string, role = 'member'): Promise<PocketBase> {
    const login = { email: `${name.toLowerCase()}@example.com`, password: OWNER.password };
    const owner = await this.client();
    await owner.collection('users').create({ ...login, passwordConfirm: login.password, name, role });
    return this.client(login);
  }
}
