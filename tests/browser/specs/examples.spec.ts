import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { OWNER, type Chatkeep } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { close, listen } from '../support/network';

const cwd = fileURLToPath(new URL('../../../examples', import.meta.url));
const run = (command: string, args: string[], env = {}) =>
  promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env } });
const login = (server: Chatkeep) => ({
  CHATKEEP_URL: server.url,
  EMAIL: OWNER.email,
  PASSWORD: OWNER.password,
});

const TEXT = 'Um 😀 dois, "três" — four\n\nfive, 六 and seven.';

test('the curl example prints the reply', async ({ server, model }) => {
  model.script('Say "it"', TEXT, { wordMs: 5 });
  expect((await run('./curl.sh', ['Say "it"'], login(server))).stdout).toBe(`${TEXT}\n`);
});

test('the curl example says what went wrong', async ({ server, model }) => {
  await expect(run('./curl.sh', ['Hi'], { ...login(server), PASSWORD: 'wrong' })).rejects.toThrow(
    'Failed to authenticate',
  );
  model.script('Fail', 'No credit left', { status: 402 });
  expect((await run('./curl.sh', ['Fail'], login(server))).stdout).toMatch(/\[failed].*No credit left/);
});

test('the PocketBase example prints the reply through a restart', async ({ server, model }) => {
  const reply = model.script('Count', TEXT, { gated: true });
  reply.release('dois,');
  const example = run('npm', ['run', '--silent', 'pocketbase', 'Count'], login(server));
  let printed = '';
  example.child.stdout.on('data', (text) => (printed += text));
  await expect.poll(() => printed).toBe('Um 😀 dois,');
  await server.restart();
  reply.finish();
  expect((await example).stdout).toBe(`${TEXT}\n`);
});

test('the reporting example makes one chat, however often it runs', async ({ server, owner }) => {
  const agent = await owner.collection('agents').create({ name: 'Support' });
  const { key } = await owner.send(`/api/chat/agents/${agent.id}/key`, { method: 'POST' });
  for (let i = 0; i < 2; i++) await run('./report-history.sh', [], { ...login(server), AGENT_KEY: key });
  expect((await owner.send('/api/chat/sessions?scope=all', {})).items).toMatchObject([
    { agent: agent.id, channel: 'email', messageCount: 2, preview: 'It arrives on Monday.' },
  ]);
});

test.describe('useChat on another origin', () => {
  let built: string, origin: string;
  const site = createServer(async ({ url }, response) => {
    const script = url.endsWith('.js');
    response.setHeader('content-type', script ? 'text/javascript' : 'text/html');
    response.end(await readFile(join(built, script ? url : 'index.html')));
  });

  test.beforeAll(async () => {
    built = await mkdtemp(join(tmpdir(), 'use-chat-'));
    await run('npx', ['vite', 'build', 'use-chat', '--outDir', built]);
    origin = await listen(site);
  });
  test.afterAll(() => Promise.all([close(site), rm(built, { recursive: true })]));

  const CHAT = 'my chat/1';
  const open = (page: Page, server: string) =>
    page.goto(`${origin}/?server=${server}&chat=${encodeURIComponent(CHAT)}`);

  test.beforeEach(async ({ page, server }) => {
    await open(page, server.url);
    await page.getByPlaceholder('Email').fill(OWNER.email);
    await page.getByPlaceholder('Password').fill(OWNER.password);
    await press(page, 'Sign in');
  });

  const press = (page: Page, name: string) => page.getByRole('button', { name }).click();
  const shown = (page: Page) => expect.poll(() => page.locator('article .text').allTextContents());
  const idle = (page: Page) => expect(page.getByRole('button', { name: 'Regenerate' })).toBeEnabled();
  async function send(page: Page, text: string) {
    await page.getByPlaceholder('Message').fill(text);
    await press(page, 'Send');
  }

  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    test(`ends with the exact text after a reload and ${signal}`, async ({ page, server, model }) => {
      const reply = model.script('Count', TEXT, { gated: true, reasoning: 'Easy.' });
      await send(page, 'Count');
      reply.release('dois,');
      await shown(page).toEqual(['Count', 'Um 😀 dois,']);

      await page.reload();
      reply.release('four');
      await shown(page).toEqual(['Count', 'Um 😀 dois, "três" — four']);

      await server.kill(signal);
      await expect(page.getByRole('alert')).toBeVisible(); // not a finished reply
      await server.start();
      reply.finish();
      await shown(page).toEqual(['Count', TEXT]);
      await expect(page.locator('.reasoning')).toHaveText('Easy.');
      await idle(page);
      await expect(page.getByRole('alert')).toBeHidden();
    });
  }

  test('works with a visitor’s login', async ({ page, request, owner, model }) => {
    const { key } = await owner.send('/api/chat/keys', {
      method: 'POST',
      body: { name: 'Shop', visitors: true },
    });
    const headers = { Authorization: `Bearer ${key}` };
    const login = await request.post('/api/chat/visitors', { headers, data: { externalId: 'customer-7' } });
    await expect(page.getByPlaceholder('Message')).toBeVisible();
    await page.evaluate((login) => localStorage.setItem('pocketbase_auth', login), await login.text());
    await page.reload();

    model.script('Count', TEXT);
    await send(page, 'Count');
    await shown(page).toEqual(['Count', TEXT]);
    await page.reload();
    await shown(page).toEqual(['Count', TEXT]);
    expect(await owner.collection('sessions').getFullList()).toMatchObject([{ externalUser: 'customer-7' }]);
  });

  test('gets a reply that ends between loading history and resuming', async ({ page, model, owner }) => {
    const reply = model.script('Count', TEXT, { gated: true });
    await send(page, 'Count');
    reply.release('dois,');
    await shown(page).toEqual(['Count', 'Um 😀 dois,']);

    await page.route('**/stream', async (route) => {
      reply.finish();
      await expect.poll(() => owner.collection('messages').getFullList()).toHaveLength(2);
      await route.continue();
    });
    await page.reload();
    await shown(page).toEqual(['Count', TEXT]);
  });

  test('gets a reply that ends while the network is silently gone', async ({
    page,
    model,
    owner,
    faultyProxy,
  }) => {
    await expect(page.getByPlaceholder('Message')).toBeVisible(); // signed in
    await open(page, faultyProxy.url);
    const reply = model.script('Count', TEXT, { gated: true });
    await send(page, 'Count');
    reply.release('dois,');
    await shown(page).toEqual(['Count', 'Um 😀 dois,']);

    faultyProxy.blackHole();
    reply.finish();
    await expect.poll(() => owner.collection('messages').getFullList()).toHaveLength(2);
    faultyProxy.cut();
    await shown(page).toEqual(['Count', TEXT]);
    await idle(page);
    await expect(page.locator('article')).toHaveCount(2);
  });

  test("keeps trying while a proxy answers in the server's place", async ({ page, server, model }) => {
    const reply = model.script('Count', TEXT, { gated: true });
    await send(page, 'Count');
    reply.release('dois,');
    await shown(page).toEqual(['Count', 'Um 😀 dois,']);

    const statuses = [502, 503, 504];
    await page.route('**/stream', (route) => {
      const status = statuses.shift();
      return status ? route.fulfill({ status }) : route.continue();
    });
    await server.restart();
    reply.finish();
    await shown(page).toEqual(['Count', TEXT]);
    expect(statuses).toEqual([]);
  });

  test('completes a reply that has a message queued behind it', async ({ page, model, owner }) => {
    const reply = model.script('Count', TEXT, { gated: true });
    await send(page, 'Count');
    reply.release('dois,');
    await shown(page).toEqual(['Count', 'Um 😀 dois,']);
    const session = await owner.collection('sessions').getFirstListItem('');
    await owner.collection('messages').create({ session: session.id, content: 'Next' });

    await page.reload();
    await shown(page).toEqual(['Count', 'Um 😀 dois,', 'Next']);
    reply.finish();
    await shown(page).toEqual(['Count', TEXT, 'Next', 'You said: Next']);
  });

  test('stops, regenerates, edits and shows errors', async ({ page, model, owner }) => {
    const reply = model.script('Count', TEXT, { gated: true });
    await send(page, 'Count');
    reply.release('dois,');
    await shown(page).toEqual(['Count', 'Um 😀 dois,']);
    await press(page, 'Stop');
    await idle(page);
    await expect.poll(() => reply.connections).toBe(0);

    reply.finish();
    await press(page, 'Regenerate');
    await shown(page).toEqual(['Count', TEXT]);

    page.once('dialog', (dialog) => dialog.accept('Hello'));
    await press(page, 'Edit');
    await shown(page).toEqual(['Hello', 'You said: Hello']);
    await idle(page);

    model.script('Fail', 'No credit left', { status: 402 });
    await send(page, 'Fail');
    await expect(page.getByRole('alert')).toContainText('No credit left');

    await page.reload();
    await shown(page).toEqual(['Hello', 'You said: Hello', 'Fail']);
    expect(await owner.collection('sessions').getFullList()).toMatchObject([
      { sessionKey: 'my chat/1', messageCount: 7 },
    ]);
  });
});
