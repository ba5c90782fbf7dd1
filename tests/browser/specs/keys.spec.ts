import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { EventSource } from 'eventsource';
import PocketBase from 'pocketbase';
import { expectAccessible } from '../support/accessibility';
import { expect, test } from '../support/fixtures';
import { close, listen } from '../support/network';
import { clickSave, fillDialog, rowsOf } from '../support/settings';

// The SDK expects the browser's EventSource, which Node 20 lacks.
Object.assign(globalThis, { EventSource });

function signedInWith(server: string, token: string): PocketBase {
  const client = new PocketBase(server).autoCancellation(false);
  client.authStore.save(token);
  return client;
}

async function runSnippet(page: Page): Promise<unknown> {
  const snippet = await page.getByRole('group', { name: 'Snippet' }).locator('pre').innerText();
  return JSON.parse((await promisify(execFile)('sh', ['-c', snippet])).stdout);
}

test('a key is shown once with a snippet that works, and ends when it is revoked', async ({
  page,
  server,
  model,
  owner,
  visit,
}) => {
  const { provider } = await owner.collection('agents').getFirstListItem('');
  await owner.collection('agents').create({ name: 'Support', slug: 'ann’s "$desk\'', provider, model: 'x' });
  model.script('Hello', 'Hello from the desk');
  const ann = await server.addUser('Ann');
  await visit('/settings/account', { user: ann });

  await page.getByRole('button', { name: 'Create key' }).click();
  await expect(page.getByLabel('For visitors')).toBeHidden();
  await fillDialog(page, { Name: 'Laptop' });
  await page.getByLabel('Expires').selectOption('In 30 days');
  await page.getByLabel('Agents that reply').selectOption('Only those that I choose');
  await clickSave(page);
  await expect(page.getByRole('alert')).toHaveText('Choose at least one agent.');
  await page.getByRole('checkbox', { name: 'Support' }).check();
  await expectAccessible(page);
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).dblclick();

  const key = await page.getByRole('textbox', { name: 'Key' }).inputValue();
  await expect(rowsOf(page, 'API keys')).toHaveText([/Laptop.*Support · Never used · Expires/s]);
  await expectAccessible(page);
  expect(await runSnippet(page)).toMatchObject({
    choices: [{ message: { content: 'Hello from the desk' } }],
  });
  await page.getByRole('button', { name: 'Close', exact: true }).click();

  // The key's chat is in the history and not in the sidebar, which shows a later one.
  await ann.collection('messages').create({ content: 'In person' });
  const sidebar = page.getByRole('navigation').getByRole('link', { name: /^(Hello|In person)/ });
  await expect(sidebar).toHaveText([/In person/]);
  await expect(rowsOf(page, 'API keys')).toContainText('Last used');
  await page.reload();
  await expect(sidebar).toHaveText([/In person/]);
  expect(await page.content()).not.toContain(key);

  await page.getByRole('button', { name: 'Revoke Laptop' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await expect(rowsOf(page, 'API keys')).toHaveText(['No keys yet.']);
  await expect(signedInWith(server.url, key).send('/api/chat/boot', {})).rejects.toMatchObject({
    status: 401,
  });
  await page.getByRole('link', { name: 'History', exact: true }).click();
  await expect(page.getByRole('main').getByRole('link', { name: 'Hello' })).toBeVisible();
});

test('a visitor chats from another origin, and an admin finds the chat', async ({
  page,
  context,
  server,
  model,
  visit,
}) => {
  await visit('/settings/account');
  await page.getByRole('button', { name: 'Create key' }).click();
  await fillDialog(page, { Name: 'Shop' });
  await page.getByLabel('For visitors').check();
  await page.getByRole('group', { name: 'Chosen agents' }).getByRole('checkbox').check();
  await clickSave(page);
  const shop = signedInWith(server.url, await page.getByRole('textbox', { name: 'Key' }).inputValue());
  const login = await runSnippet(page);
  const other = await shop.send('/api/chat/visitors', { method: 'POST', body: { externalId: 'customer-2' } });
  await signedInWith(server.url, other.token).collection('messages').create({ content: 'Someone else' });

  const sdk = await readFile(new URL('../node_modules/pocketbase/dist/pocketbase.es.mjs', import.meta.url));
  const site = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/sdk.js' ? 'text/javascript' : 'text/html');
    response.end(
      url === '/sdk.js'
        ? sdk
        : `<output></output><script type="module">
            import PocketBase from '/sdk.js';
            const pb = new PocketBase(${JSON.stringify(server.url)});
            const { token, record } = ${JSON.stringify(login)};
            pb.authStore.save(token, record);
            document.title = record.name + (pb.authStore.isValid ? ' is signed in' : ' is not');
            const { id } = await pb.collection('sessions').create({ metadata: { order: 17 } });
            const { task } = await pb.collection('messages').create({ session: id, content: 'My order?' });
            const output = document.querySelector('output');
            await pb.realtime.subscribe('chat/tasks/' + task, ({ type, text = '' }) => {
              output.value = type === 'snapshot' ? text : output.value + text;
            });
          </script>`,
    );
  });
  const reply = model.script('My order?', 'It arrives on Monday.', { gated: true });
  const customer = await context.newPage();
  await customer.goto(await listen(site));
  await expect(customer).toHaveTitle('Ann is signed in');
  reply.release('It arrives');
  await expect(customer.locator('output')).toHaveText('It arrives');
  await server.restart();
  reply.finish();
  await expect(customer.locator('output')).toHaveText(reply.text);
  await customer.close();
  await close(site);

  await page.goto('/chats');
  const rows = page.locator('[data-row]');
  await expect(rows).toHaveCount(2);
  await expect(page.getByLabel('Person').getByRole('option')).toHaveCount(2); // anyone, and the owner
  await page.getByLabel('External ID').fill('customer-1');
  await expect(rows).toHaveText([/My order\?.*Ann/s]);
  await rows.getByRole('link').click();
  await expect(page.getByRole('link', { name: 'customer-1' })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('region', { name: 'Metadata' }).getByRole('link', { name: '17' }).click();
  await expect(page.getByRole('button', { name: 'Remove filter: order: 17' })).toBeVisible();
  await expect(rows).toHaveText([/My order\?/]);
});

test('the SDK’s subscriptions go on with the next login once one has expired', async ({ server, owner }) => {
  const { key } = await owner.send('/api/chat/keys', {
    method: 'POST',
    body: { name: 'Shop', visitors: true },
  });
  const signIn = (ttl: number) =>
    signedInWith(server.url, key).send('/api/chat/visitors', {
      method: 'POST',
      body: { externalId: 'ann', ttl },
    });
  const visitor = new PocketBase(server.url).autoCancellation(false);
  let ended = false;
  const heard: string[] = [];

  await expect(async () => {
    // On a slow machine, the login can expire before it has subscribed.
    await visitor.realtime.unsubscribe();
    visitor.authStore.save((await signIn(2)).token);
    await visitor.realtime.subscribe('chat/me', ({ action }) => heard.push(action));
  }).toPass();
  visitor.realtime.onDisconnect = () => (ended = true);
  await expect.poll(() => ended).toBe(true);
  await expect(visitor.send('/api/chat/sessions', {})).rejects.toThrow('This login has expired');

  heard.length = 0;
  visitor.authStore.save((await signIn(600)).token);
  await expect.poll(() => heard).toContain('heartbeat');
  await visitor.realtime.unsubscribe();
});
