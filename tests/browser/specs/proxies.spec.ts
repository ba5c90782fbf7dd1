import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { button, choose, composer, expectReply, lastReplyText, say, sidebar, signIn } from '../support/chat';
import { Chatkeep, OWNER } from '../support/chatkeep';
import { downloadBy } from '../support/download';
import { expect, test } from '../support/fixtures';
import { freeAddress } from '../support/network';

const NOTES = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Buy oats') };

/** The links on screen that lead to this host, but out of the app. */
function strayLinks(page: Page, root: string): Promise<string[]> {
  return page.evaluate(
    (root) =>
      [...document.links]
        .filter((link) => link.origin === location.origin && !link.href.startsWith(root))
        .map((link) => link.href),
    `${root}/`,
  );
}

for (const { name, keepsPath, named } of [
  { name: 'that the proxy takes off unannounced', keepsPath: false, named: false },
  { name: 'that the proxy takes off and CHATKEEP_URL names', keepsPath: false, named: true },
  { name: 'that the proxy passes on', keepsPath: true, named: true },
]) {
  test(`the app works under a path ${name}`, async ({ page, server, model, faultyProxy: proxy, request }) => {
    const root = `${proxy.url}/team/chat`;
    proxy.mounts.set('/team/chat', { target: server.url, keepsPath });
    if (named) {
      server.env.CHATKEEP_URL = root;
      await server.restart();
    }

    await page.goto(named ? root : `${root}/`);
    await expect(page).toHaveURL(`${root}/signin`);
    await signIn(page);
    const reply = model.script('Go', 'One. Two: `a` and $x^2$.', { gated: true });
    await say(page, 'Go');
    reply.release('One.');
    await expect(lastReplyText(page)).toHaveText('One.');
    reply.finish();
    await expect(page.locator('.katex')).toBeVisible();
    await expect.poll(() => proxy.requests).toContain('POST /team/chat/api/realtime');

    await page.locator('input[type=file]').setInputFiles(NOTES);
    await expect(button(page, 'Remove notes.txt')).toBeVisible();
    await say(page, 'Read this');
    await expect(button(page, 'Download notes.txt')).toBeVisible();
    await page.reload();
    expect((await downloadBy(button(page, 'Download notes.txt'))).text).toBe('Buy oats');
    await choose(page, 'Chat options', 'Export');
    expect((await downloadBy(button(page, 'Download Markdown'))).text).toContain('One. Two');

    await choose(page, 'Chat options', 'Share');
    await button(page, 'Create link').click();
    const shared = await page.getByRole('textbox', { name: 'Link' }).inputValue();
    expect(shared).toContain(`${root}/share/`);
    expect(await (await request.get(shared)).text()).toContain('Read this');
    const chat = page.url();

    for (const path of ['/history', '/chats', '/overview', '/admin/models', '/settings/account']) {
      await page.goto(root + path);
      await expect(page.getByRole('main').getByRole('link').first()).toBeVisible();
      expect(await strayLinks(page, root)).toEqual([]);
    }
    await sidebar(page).getByRole('link', { name: 'Go', exact: true }).click();
    await expect(page).toHaveURL(chat);

    const devtools = await page.context().newCDPSession(page);
    const { manifest } = await devtools.send('Page.getAppManifest');
    expect(manifest).toMatchObject({ startUrl: `${root}/`, scope: `${root}/` });

    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await expect(lastReplyText(page)).toContainText('Read this');
    await server.kill();
    await page.reload();
    await expect(lastReplyText(page)).toContainText('Read this');
    expect(proxy.strays.filter((line) => line !== 'GET /favicon.ico')).toEqual([]);
  });
}

test('two servers on one host share no login, draft or offline copy', async ({
  page,
  server,
  faultyProxy: proxy,
}) => {
  // A copy of the first, so that even the users' ids are the same.
  const dir = await mkdtemp(join(tmpdir(), 'chatkeep-'));
  await server.kill();
  await cp(server.dir, dir, { recursive: true });
  const copy = new Chatkeep(await freeAddress(), dir, server.env);
  proxy.mounts.set('/copy', { target: copy.url }).set('', { target: server.url });
  const roots = [proxy.url, `${proxy.url}/copy`];
  try {
    await Promise.all([server.start(), copy.start()]);
    for (const root of roots) {
      await page.goto(`${root}/`);
      await signIn(page);
      await expect(composer(page)).toBeEmpty();
      await composer(page).fill(`A draft at ${root}`);
      const controller = () => page.evaluate(() => navigator.serviceWorker.controller?.scriptURL);
      await expect.poll(controller).toBe(`${root}/sw.js`);
    }
  } finally {
    await Promise.all([server.kill(), copy.kill()]);
    await rm(dir, { recursive: true });
  }
  for (const root of roots) {
    await page.goto(`${root}/`);
    await expect(composer(page)).toHaveValue(`A draft at ${root}`);
  }
});

test('an OAuth2 provider leads back under the path', async ({
  page,
  server,
  signOnAs,
  faultyProxy: proxy,
}) => {
  proxy.mounts.set('/chat', { target: server.url });
  await signOnAs([{ email: OWNER.email }]);
  await page.goto(`${proxy.url}/chat/settings/account`);
  await button(page, 'Continue with Acme').click();
  await expect(page.getByText(`Signed in as ${OWNER.email}`)).toBeVisible();
});

test.describe('with no owner yet', () => {
  test.use({ settings: { CHATKEEP_OWNER_EMAIL: undefined, CHATKEEP_OWNER_PASSWORD: undefined } });

  test('the set-up link has the path', async ({ page, server, faultyProxy: proxy }) => {
    proxy.mounts.set('/chat', { target: server.url });
    server.env.CHATKEEP_URL = `${proxy.url}/chat/`;
    await server.restart();
    const link = /http\S+\/chat\/setup#\S+/;
    await expect.poll(() => server.output).toMatch(link);
    await page.goto(link.exec(server.output)![0]);
    await page.getByLabel('Email').fill(OWNER.email);
    await page.getByLabel('Password').fill(OWNER.password);
    await button(page, 'Create account').click();
    await expect(page).toHaveURL(`${proxy.url}/chat/`);
  });
});

test.describe('behind a proxy that asks for a password', () => {
  test.use({ httpCredentials: { username: 'staff', password: 'open sesame' } });

  test('signing in works, and the proxy’s refusal signs nobody out', async ({ page, faultyProxy: proxy }) => {
    proxy.login = 'staff:open sesame';
    await page.goto(proxy.url);
    await signIn(page);
    await say(page, 'Hello');
    await expectReply(page, 'You said: Hello');
    await choose(page, 'Chat options', 'Export');
    expect((await downloadBy(button(page, 'Download Markdown'))).text).toContain('You said: Hello');

    proxy.login = 'staff:another password';
    await say(page, 'Again');
    await expect(page.getByText('A proxy in front of Chatkeep asks for its own login')).toBeVisible();
    proxy.login = undefined;
    await expectReply(page, 'You said: Again');
  });
});

test('the sign-in page names a proxy that drops the login', async ({ page, faultyProxy: proxy }) => {
  proxy.droppedHeader = 'x-chatkeep-authorization';
  await page.goto(proxy.url);
  await signIn(page);
  await expect(page.getByRole('alert')).toContainText('must pass on the header X-Chatkeep-Authorization');
});
