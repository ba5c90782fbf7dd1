import type { Page } from '@playwright/test';
import {
  button,
  choose,
  composer,
  expectReply,
  numbered,
  prompts,
  replies,
  replyTexts,
  say,
  seedChat,
  sidebar,
  signIn,
  storedTitles,
  talk,
  unsent,
} from '../support/chat';
import { expect, test } from '../support/fixtures';
import { onLan } from '../support/network';

const serviceWorkerReady = (page: Page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test('a frozen page whose connection died catches up without a tap', async ({
  page,
  context,
  visit,
  model,
  faultyProxy: proxy,
  owner,
}) => {
  const reply = model.script('Go', 'Before the sleep. After the sleep.', { gated: true });
  await visit('/', { origin: proxy.url });
  await say(page, 'Go');
  reply.release('Before the sleep.');
  await expect(replyTexts(page)).toHaveText('Before the sleep.');
  const task = await replies(page).getAttribute('data-message');

  const devtools = await context.newCDPSession(page);
  // Stopped in the debugger, the page runs nothing and gets no event to tell it so.
  await devtools.send('Debugger.enable');
  await Promise.all([
    new Promise((paused) => devtools.once('Debugger.paused', paused)),
    devtools.send('Debugger.pause'),
  ]);
  proxy.blackHoleAll();
  reply.finish();
  await owner.send(`/api/chat/tasks/${task}/status`, { query: { wait: 60 } });
  await devtools.send('Debugger.resume');

  await expectReply(page, 'Before the sleep. After the sleep.');
});

test('a stream that dies silently is replaced', async ({ page, visit, model, faultyProxy: proxy }) => {
  const streams = () => proxy.requests.filter((line) => line === 'GET /api/realtime').length;
  const reply = model.script('Go', 'One. Two. Three.', { gated: true });
  await visit('/', { origin: proxy.url });
  await say(page, 'Go');
  reply.release('One.');
  await expect(replyTexts(page)).toHaveText('One.');

  const before = streams();
  proxy.blackHole();
  reply.release('Two.');
  await expect(replyTexts(page)).toHaveText('One. Two.');
  await expect.poll(streams).toBeGreaterThan(before);
  reply.finish();
  await expectReply(page, 'One. Two. Three.');
});

test('a message sent offline survives a reload and is delivered once', async ({
  page,
  context,
  visit,
  model,
  owner,
}) => {
  await visit();
  await serviceWorkerReady(page);
  await context.setOffline(true);
  await say(page, 'From the tunnel');
  await expect(unsent(page)).toContainText('Waiting to send');

  await page.reload();
  await expect(unsent(page)).toContainText('From the tunnel');
  await say(page, 'Still in the tunnel');
  await expect(unsent(page)).toHaveCount(2);
  await context.setOffline(false);

  await expectReply(page, 'You said: Still in the tunnel');
  await expect(prompts(page)).toHaveText(['From the tunnel', 'Still in the tunnel']);
  expect(model.requests).toHaveLength(2);
  expect(await storedTitles(owner)).toHaveLength(1);
});

test('on plain HTTP, two tabs deliver a waiting message once', async ({
  page,
  context,
  visit,
  model,
  server,
  owner,
}) => {
  const id = await seedChat(owner, { title: 'Shared' });
  await visit(`/c/${id}`, { origin: onLan(server.url) });
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await expect(composer(page)).toBeVisible();
  await context.route('**/api/collections/messages/**', (route) => route.abort());
  await say(page, 'Only once');
  await expect(unsent(page)).toContainText('Waiting to send');

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(unsent(other)).toContainText('Only once');
  await context.unrouteAll();
  for (const tab of [page, other]) {
    await expectReply(tab, 'You said: Only once');
    await expect(prompts(tab)).toHaveText(['Only once']);
  }
  expect(model.requests).toHaveLength(1);
});

test('losing only the answer to a send costs no second model call', async ({
  page,
  visit,
  model,
  faultyProxy: proxy,
}) => {
  await visit('/', { origin: proxy.url });
  proxy.loseAnswer(/^POST \/api\/collections\/messages/);
  await say(page, 'Did you get this?');
  await expect.poll(() => proxy.requests.filter((line) => /^POST .*messages/.test(line)).length).toBe(2);
  await expectReply(page, 'You said: Did you get this?');
  await expect(prompts(page)).toHaveText(['Did you get this?']);
  expect(model.requests).toHaveLength(1);
});

test('an expired login keeps the prompt, for that user only', async ({ page, visit, server, owner }) => {
  await server.addUser('Ada');
  const id = await seedChat(owner, { title: 'Plans' });
  await visit(`/c/${id}`);
  await page.route('**/api/collections/messages/**', (route) => route.abort());
  await say(page, 'Sent as the login ran out');
  await composer(page).fill('A long prompt,\nhalf written');

  // A new token key makes the server refuse every login issued so far.
  const superuser = await server.client(undefined, '_superusers');
  await superuser.collection('users').update(owner.authStore.record!.id, { tokenKey: 'k'.repeat(50) });
  await page.unrouteAll();
  await signIn(page, 'ada@example.com');
  await expect(page.getByText('This chat is gone')).toBeVisible();
  await expect(page.getByText('Sent as the login ran out')).toHaveCount(0);
  await choose(page, /^Account/, 'Sign out');

  await signIn(page);
  await sidebar(page).getByRole('link', { name: 'Plans' }).click();
  await expect(composer(page)).toHaveValue('A long prompt,\nhalf written');
  await expectReply(page, 'You said: Sent as the login ran out');
});

test('a device that fell behind loses no turn by sending', async ({ page, context, visit, owner }) => {
  const turns = numbered('Turn ', 10);
  const id = await seedChat(owner, {}, ...turns.slice(0, 3));
  await visit(`/c/${id}`);
  await expect(prompts(page)).toHaveCount(3);

  await context.setOffline(true);
  await expect(page.getByText('Offline.')).toBeVisible();
  await talk(owner, id, ...turns.slice(3));
  await seedChat(owner, { title: 'Made meanwhile' });
  await say(page, 'From behind');
  await expect(prompts(page)).toHaveCount(4);
  await context.setOffline(false);

  await expectReply(page, 'You said: From behind');
  await expect(prompts(page)).toHaveText([...turns.slice(0, 3), 'From behind']);
  await button(page, 'Previous version').click();
  await expect(prompts(page)).toHaveText(turns);
  await expect(sidebar(page).getByRole('link', { name: 'Made meanwhile' })).toBeVisible();
});

test('ten tabs on plain HTTP all load, send and stop', async ({ page, context, visit, model, server }) => {
  test.slow();
  await visit('/', { origin: onLan(server.url) });
  const tabs = [page];
  for (const n of [0, 1, 2]) model.script(`Tab ${n}`, `Running in ${n}`, { gated: true }).release(`in ${n}`);
  while (tabs.length < 10) {
    const tab = await context.newPage();
    await tab.goto(onLan(server.url));
    tabs.push(tab);
  }
  // With no GPU, the pulsing dots of ten tabs would take the processor from the test.
  for (const tab of tabs) await tab.emulateMedia({ reducedMotion: 'reduce' });

  for (const [n, tab] of tabs.entries()) {
    await say(tab, `Tab ${n}`);
    await expect(replyTexts(tab)).toHaveText(n < 3 ? `Running in ${n}` : `You said: Tab ${n}`);
  }
  for (const [n, tab] of tabs.slice(0, 3).entries()) {
    await button(tab, 'Stop').click();
    await expectReply(tab, `Running in ${n}`, 'cancelled');
  }
  for (const tab of tabs) await expect(sidebar(tab).getByRole('listitem')).toHaveCount(10);
});

test('a proxy that cuts idle links causes no error while the model thinks', async ({
  page,
  visit,
  model,
  faultyProxy: proxy,
}) => {
  // Shorter than the server's heartbeat, so that every stream is cut.
  proxy.idleCutMs = 1000;
  const reply = model.script('Think hard', 'Forty-two.', { gated: true });
  await visit('/', { origin: proxy.url });
  await say(page, 'Think hard');
  await expect
    .poll(() => proxy.requests.filter((line) => line === 'GET /api/realtime').length)
    .toBeGreaterThan(4);
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expect(page.getByText('Offline.')).toBeHidden();
  reply.finish();
  await expectReply(page, 'Forty-two.');
  expect(reply.requests).toHaveLength(1);
});

test('behind a proxy that buffers, polling shows text and changes', async ({
  page,
  visit,
  model,
  faultyProxy: proxy,
  owner,
}) => {
  proxy.buffering = true;
  const reply = model.script('Go', 'First part. Second part.', { gated: true });
  await visit('/', { origin: proxy.url });
  await say(page, 'Go');
  reply.release('First part.');
  await expect(replyTexts(page)).toHaveText('First part.');
  reply.finish();
  await expectReply(page, 'First part. Second part.');

  await seedChat(owner, { title: 'From elsewhere' });
  await expect(sidebar(page).getByRole('link', { name: 'From elsewhere' })).toBeVisible();
  expect(proxy.requests).not.toContain('POST /api/realtime');
});

test('recent chats can be read offline, until the user signs out', async ({
  page,
  context,
  visit,
  owner,
}) => {
  const id = await seedChat(owner, { title: 'Recipe' }, 'Flour and water');
  const cached = () =>
    page.evaluate(async (user) => {
      const answer = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await answer(indexedDB.open(`chatkeep.${user}.cache`));
      return answer(database.transaction('cache').objectStore('cache').getAllKeys());
    }, owner.authStore.record!.id);
  await visit();
  await serviceWorkerReady(page);
  await expect.poll(cached).toEqual(expect.arrayContaining([id, 'snapshot']));

  await context.setOffline(true);
  await page.reload();
  await sidebar(page).getByRole('link', { name: 'Recipe' }).click();
  await expectReply(page, 'You said: Flour and water');
  await choose(page, /^Account/, 'Sign out');
  await expect.poll(cached).toEqual([]);
});

test('a message that the server refuses stays, with the cause', async ({ page, context, visit, owner }) => {
  const id = await seedChat(owner, { title: 'Doomed' });
  await visit(`/c/${id}`);
  await expect(page).toHaveTitle('Doomed · Chatkeep');
  await context.setOffline(true);
  await say(page, 'Precious words');
  await owner.collection('sessions').delete(id);
  await context.setOffline(false);
  await expect(unsent(page)).toContainText(/Precious words.*Not sent\./s);

  await page.goto('/');
  await sidebar(page).getByRole('link', { name: 'Precious words' }).click();
  await button(page, 'Discard').click();
  await expect(page.getByText('This chat is gone')).toBeVisible();
});

test('a tab follows workspaces that change on another device', async ({ page, visit, owner }) => {
  const active = page.getByRole('button', { name: /^Workspace: / });
  await visit();
  await say(page, 'Hello');
  await expectReply(page, 'You said: Hello');

  const { id } = await owner.collection('workspaces').create({ name: 'Brief' });
  await choose(page, /^Workspace/, 'Brief');
  await owner.collection('workspaces').update(id, { name: 'Briefer' });
  await expect(active).toHaveAccessibleName('Workspace: Briefer');
  await owner.collection('workspaces').delete(id);
  await expect(active).toHaveAccessibleName('Workspace: Personal');
  await expect(sidebar(page).getByRole('link', { name: 'Hello' })).toBeVisible();
});

test('a new chat starts although its agent and workspace were deleted meanwhile', async ({
  page,
  context,
  visit,
  owner,
}) => {
  const [{ provider }] = await owner.collection('agents').getFullList({ filter: 'default = true' });
  const agent = await owner.collection('agents').create({ name: 'Doomed', provider, model: 'stand-in' });
  const workspace = await owner.collection('workspaces').create({ name: 'Brief' });
  await visit(`/?workspace=${workspace.id}`);
  await choose(page, /^Agent/, 'Doomed');
  await context.setOffline(true);
  await say(page, 'Precious words');
  await expect(unsent(page)).toContainText('Waiting to send');
  await owner.collection('agents').delete(agent.id);
  await owner.collection('workspaces').delete(workspace.id);
  await context.setOffline(false);
  await expect(page.getByText(/Your new chat is in “.+”, because its own was deleted/)).toBeVisible();
  await button(unsent(page), 'Choose an agent').click();
  await page.getByRole('menuitemradio', { name: 'stand-in' }).click();
  await expectReply(page, 'You said: Precious words');
  await expect(sidebar(page).getByRole('link', { name: 'Precious words' })).toBeVisible();
});

test('a message names the cause when its chat cannot be started', async ({ page, visit }) => {
  await visit();
  await page.route('**/sessions/records', (route) =>
    route.fulfill({ status: 403, json: { message: 'Not today.' } }),
  );
  await say(page, 'Hello');
  await expect(unsent(page)).toContainText('Not sent. Not today.');
  await page.unrouteAll();
  await button(page, 'Try again').click();
  await expectReply(page, 'You said: Hello');
});

test('a captive portal’s page is not taken for the server’s answer', async ({ page, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
  await expectReply(page, 'You said: Hello');
  await page.route('**/api/**', (route) =>
    route.fulfill({ contentType: 'text/html', body: '<h1>Hotel Wi-Fi</h1>' }),
  );
  await say(page, 'From the lobby');
  await expect(unsent(page)).toContainText('Waiting to send');
  await page.unrouteAll();
  await expect(replyTexts(page)).toHaveText(['You said: Hello', 'You said: From the lobby']);
});

test('a browser that cannot store anything still sends', async ({ page, visit }) => {
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('The disk is full.', 'QuotaExceededError');
    };
  });
  await visit();
  await say(page, 'Hello');
  await expectReply(page, 'You said: Hello');
  await expect(prompts(page)).toHaveText(['Hello']);
});
