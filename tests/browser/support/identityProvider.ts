import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { freeAddress } from './network';
import { Program } from './program';

export interface Identity {
  email: string;
  groups?: string[];
}

/**
 * Starts the OpenID Connect server of the mockoidc library, at which `people` are signed in one after the other.
 * `entry` is for a collection's `oauth2.providers`.
 */
export async function startIdentityProvider(binary: string, people: Identity[]) {
  const source = fileURLToPath(new URL('oidc', import.meta.url));
  await promisify(execFile)('go', ['build', '-o', binary, '.'], { cwd: source });

  const url = `${await freeAddress()}/oidc`;
  const users = people.map((person) => ({ ...person, subject: person.email, emailVerified: true }));
  const jwksURL = `${url}/.well-known/jwks.json`;
  const program = new Program(binary, [new URL(url).host, JSON.stringify(users)], jwksURL);
  await program.start();

  const endpoints = { authURL: `${url}/authorize`, tokenURL: `${url}/token`, extra: { jwksURL } };
  const entry = {
    name: 'oidc',
    displayName: 'Acme',
    clientId: 'chatkeep',
    clientSecret: 'secret',
    ...endpoints,
  };
  return { entry, stop: () => program.kill() };
}
