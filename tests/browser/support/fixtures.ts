import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { Chatkeep, createTables, OWNER } from './chatkeep';
import { startIdentityProvider, type Identity } from './identityProvider';
import { StandInModel } from './model';
import { freeAddress } from './network';
import { FaultyProxy } from './proxy';

export { expect };

interface VisitOptions {
  /** Who is signed in: the owner, unless told. */
  user?: PocketBase;
  /** Where the browser finds the server: `faultyProxy.url`, or `onLan(server.url)`. */
  origin?: string;
}

interface Fixtures {
  /** `test.use({ settings })` adds to the server's environment. `undefined` removes a default. */
  settings: NodeJS.ProcessEnv;
  model: StandInModel;
  /** A fresh server for each test, with an owner and the stand-in model as its default agent. */
  server: Chatkeep;
  /** The owner's API client. */
  owner: PocketBase;
  /** A proxy in front of the server. */
  faultyProxy: FaultyProxy;
  /** Turns on single sign-on through a provider named Acme, at which `people` sign in one after the other. */
  signOnAs: (people: Identity[]) => Promise<void>;
  /** Opens a path in `page`, signed in. Further tabs of its context share the login. */
  visit: (path?: string, options?: VisitOptions) => Promise<void>;
  /** Opens a path, signed in, in a browser that shares nothing with `page`. */
  otherDevice: (path?: string, options?: VisitOptions) => Promise<Page>;
}

export const test = base.extend<Fixtures, { emptyData: string }>({
  // Creating the tables takes most of a first start, so each test gets a copy of a folder that has them.
  emptyData: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const dir = await mkdtemp(join(tmpdir(), 'chatkeep-empty-'));
      await createTables(dir);
      await use(dir);
      await rm(dir, { recursive: true });
    },
    { scope: 'worker' },
  ],

  settings: [{}, { option: true }],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  model: async ({}, use) => {
    const model = new StandInModel();
    await model.start();
    await use(model);
    await model.stop();
  },

  server: async ({ model, settings, emptyData }, use, testInfo) => {
    const dir = await mkdtemp(join(tmpdir(), 'chatkeep-'));
    await cp(emptyData, dir, { recursive: true });
    const server = new Chatkeep(await freeAddress(), dir, {
      CHATKEEP_OWNER_EMAIL: OWNER.email,
      CHATKEEP_OWNER_PASSWORD: OWNER.password,
      CHATKEEP_MODEL_URL: model.url,
      CHATKEEP_MODEL: 'stand-in',
      // Titles written by the model would add a call to every count.
      CHATKEEP_TITLES: 'prompt',
      ...settings,
    });
    await server.start();
    await use(server);
    await server.kill();
    if (testInfo.status !== testInfo.expectedStatus)
      await testInfo.attach('server output', { body: server.output });
    await rm(dir, { recursive: true });
  },

  baseURL: ({ server }, use) => use(server.url),

  owner: async ({ server }, use) => use(await server.client()),

  faultyProxy: async ({ server }, use) => {
    const proxy = new FaultyProxy(server.url);
    await proxy.start();
    await use(proxy);
    await proxy.stop();
  },

  signOnAs: async ({ server }, use, testInfo) => {
    testInfo.slow(); // the provider has to be built
    let stop = async () => {};
    await use(async (people) => {
      const provider = await startIdentityProvider(join(server.dir, 'oidc'), people);
      stop = provider.stop;
      const superuser = await server.client(OWNER, '_superusers');
      await superuser.collections.update('users', { oauth2: { enabled: true, providers: [provider.entry] } });
    });
    await stop();
  },

  // Whatever a test is about, an uncaught error or a breach of the content security policy fails it.
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on('weberror', (error) => faults.push(error.error().stack ?? error.error().message));
    context.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    await use(context);
    expect(faults).toEqual([]);
  },

  visit: ({ page, server, owner }, use) =>
    use((path = '/', { user = owner, origin = server.url } = {}) => openSignedIn(page, user, origin, path)),

  otherDevice: async ({ browser, server, owner }, use) => {
    const pages: Page[] = [];
    await use(async (path = '/', { user = owner, origin = server.url } = {}) => {
      const page = await (await browser.newContext()).newPage();
      pages.push(page);
      await openSignedIn(page, user, origin, path);
      return page;
    });
    for (const page of pages) await page.context().close();
  },
});

/** Stores the login once, rather than on every load, so that a test can sign out or let it expire. */
async function openSignedIn(page: Page, user: PocketBase, origin: string, path: string): Promise<void> {
  const { token, record } = user.authStore;
  await page.goto(`${origin}/api/health`);
  await page.evaluate(
    (login) => localStorage.setItem('pocketbase_auth', login),
    JSON.stringify({ token, record }),
  );
  await page.goto(origin + path);
}
