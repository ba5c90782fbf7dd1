import type { Page, Response } from '@playwright/test';
import { expect, test } from '../support/fixtures';
import { composer, seedChat, lastReplyText } from '../support/chat';

const BUDGET_BYTES = 120_000;

test.describe('on a first visit', () => {
  // The worker's downloads start after the first screen, which a slow machine would blur.
  test.use({ serviceWorkers: 'block' });

  test('a chat opens within the budget, compressed and cacheable', async ({
    page,
    owner,
    visit,
  }, testInfo) => {
    const assets: Response[] = [];
    page.on('response', (response) => /\.(js|css)$/.test(response.url()) && assets.push(response));
    await visit(`/c/${await seedChat(owner, {}, 'Some **bold** text')}`);
    await expect(lastReplyText(page).locator('strong')).toHaveText('bold');
    await expect(composer(page)).toBeEditable();

    let bytes = 0;
    for (const asset of assets) {
      bytes += (await asset.request().sizes()).responseBodySize;
      expect(asset.headers()).toMatchObject({
        'content-encoding': expect.stringMatching(/gzip|br/),
        'cache-control': expect.stringContaining('immutable'),
      });
    }
    testInfo.annotations.push({ type: 'bytes', description: String(bytes) });
    expect(assets.length).toBeGreaterThan(0);
    expect(bytes).toBeLessThanOrEqual(BUDGET_BYTES);
  });
});

const controlled = (page: Page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test('no page asks another host for anything', async ({ page, context, server, owner, model, visit }) => {
  const origins = new Set<string>();
  context.on('request', (request) => origins.add(new URL(request.url()).origin));
  model.script('All', '$x$ ![a](https://example.com/a.png)\n\n```go\nfunc main() {}\n```');

  await page.goto('/signin');
  await expect(page.getByLabel('Password')).toBeVisible();
  await visit(`/c/${await seedChat(owner, {}, 'All')}`);
  await expect(page.locator('.katex, .hljs-keyword')).toHaveCount(2);
  await page.evaluate(() => document.fonts.ready);
  await page.goto('/admin/models');
  await expect(page.getByText('From the environment').first()).toBeVisible();
  await controlled(page);

  expect([...origins]).toEqual([server.url]);
});

test('the app can be installed', async ({ page, context, visit }) => {
  await visit();
  const devtools = await context.newCDPSession(page);
  const { errors, data } = await devtools.send('Page.getAppManifest');
  expect(errors).toEqual([]);
  const manifest = JSON.parse(data ?? '');
  expect(manifest).toMatchObject({ name: 'Chatkeep', start_url: './', display: 'standalone' });

  const measure = async (src: string) => {
    const { width, height } = await createImageBitmap(await (await fetch(src)).blob());
    return `${width}x${height}`;
  };
  expect(manifest.icons.map(({ sizes }) => sizes)).toEqual(expect.arrayContaining(['192x192', '512x512']));
  for (const { src, sizes } of manifest.icons) expect(await page.evaluate(measure, src)).toBe(sizes);
});

test('with the server gone, the app opens on any route, and nothing stands in for the API', async ({
  page,
  server,
  owner,
  visit,
}) => {
  const chat = `/c/${await seedChat(owner, {}, 'Remember me')}`;
  await visit(chat);
  await expect(lastReplyText(page)).toHaveText('You said: Remember me');
  await controlled(page);
  for (const path of ['/api/health', '/_/']) expect((await page.goto(path))?.fromServiceWorker()).toBe(false);
  await server.kill();

  await page.goto(chat);
  await expect(lastReplyText(page)).toHaveText('You said: Remember me');
  await page.goto('/settings/workspaces');
  await expect(page.getByRole('alert').filter({ hasText: 'The server cannot be reached.' })).toBeVisible();

  const cached = await page.evaluate(async () => {
    const [name] = await caches.keys();
    return (await (await caches.open(name)).keys()).map(({ url }) => new URL(url).pathname);
  });
  expect(cached.filter((path) => !path.startsWith('/assets/'))).toEqual(['/', '/logo.svg']);
  await expect(page.goto('/api/health')).rejects.toThrow('ERR_CONNECTION_REFUSED');
});
