// In the settings, what is on screen is what happens: from a stale tab, twice, or with an answer lost.
import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { freeAddress } from '../support/network';
import { chooseFromRowMenu, clickSave, deleteRow, fillDialog, rowsOf, saveDialog } from '../support/settings';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

/** The next POST to a path gets through, and its answer does not. */
async function loseAnswer(page: Page, path: string) {
  let lost = false;
  await page.route(`**${path}`, async (route) => {
    if (lost || route.request().method() !== 'POST') return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
}

test('a dialog sends only what changed, and the lists follow other admins', async ({
  page,
  server,
  owner,
  visit,
}) => {
  const ada = (await server.addUser('Ada', 'admin')).authStore.record!.id;
  await visit('/admin/users');
  await press(page, 'Edit Ada');
  await owner.collection('users').update(ada, { role: 'member', externalId: 'U7' });
  await saveDialog(page, { Name: ' Ada L. ' });
  expect(await owner.collection('users').getOne(ada)).toMatchObject({
    name: 'Ada L.',
    role: 'member',
    externalId: 'U7',
  });
  await server.addUser('Grace');
  await expect(rowsOf(page, 'Users')).toContainText(['You', 'Ada L.', 'Grace']);

  await page.getByRole('link', { name: 'Models', exact: true }).click();
  await press(page, 'Edit stand-in');
  await owner
    .collection('agents')
    .update('default00000000', { instructions: 'Rhyme.', options: { seed: 1 } });
  await saveDialog(page, { Name: 'Poet' });
  expect(await owner.collection('agents').getFullList()).toMatchObject([
    { name: 'Poet', instructions: 'Rhyme.', options: { seed: 1 } },
  ]);

  const { id } = await owner.collection('providers').create({ name: 'Basement', url: await freeAddress() });
  await chooseFromRowMenu(page, 'Basement', 'Delete');
  await owner.collection('providers').delete(id);
  await press(page, 'Delete');
  await expect(rowsOf(page, 'Providers')).toHaveCount(1);
  await expect(page.getByText('has been deleted')).toBeHidden();
});

test('saving again after a lost answer makes nothing twice', async ({ page, model, owner, visit }) => {
  const names = async (collection: string) =>
    (await owner.collection(collection).getFullList({ sort: 'created' })).map(({ name }) => name);
  async function saveAndLose(collection: string) {
    await loseAnswer(page, `/api/collections/${collection}/records`);
    await clickSave(page);
    await expect(page.getByRole('dialog').getByRole('alert')).toHaveText('The server cannot be reached.');
  }

  await visit('/settings/workspaces');
  await press(page, 'Add workspace');
  await fillDialog(page, { Name: 'Bakry' });
  await saveAndLose('workspaces');
  await saveDialog(page, { Name: 'Bakery' });
  expect(await names('workspaces')).toEqual(['Personal', 'Bakery']);

  await page.getByRole('link', { name: 'Admin', exact: true }).click();
  await page.getByRole('link', { name: 'Users', exact: true }).click();
  await press(page, 'Add user');
  await fillDialog(page, { Name: 'Linus', Email: 'linus@example.com', Password: 'first password' });
  await saveAndLose('users');
  await saveDialog(page);
  expect(await names('users')).toEqual(['', 'Linus']);

  await page.getByRole('link', { name: 'Models', exact: true }).click();
  await press(page, 'Add provider');
  await fillDialog(page, { URL: model.url, 'API key': 'a key' });
  await press(page, 'Check connection');
  await page.getByRole('checkbox', { name: 'stand-in-large' }).check();
  await saveAndLose('providers');
  await saveAndLose('agents');
  await saveDialog(page);
  expect(await names('providers')).toEqual(['From the environment', 'Ollama']);
  expect(await names('agents')).toEqual(['stand-in', 'stand-in-large']);
});

test('“Connected.” and saved secrets belong to the URL that they were given for', async ({
  page,
  model,
  owner,
  visit,
}) => {
  const providers = owner.collection('providers');
  const elsewhere = await freeAddress();
  const { id } = await providers.create({
    name: 'Hosted',
    url: model.url,
    key: 'sk-1',
    headers: { 'X-Team': 'blue' },
  });
  const connected = page.getByText('Connected.');
  async function connect() {
    await press(page, 'Check connection');
    await expect(connected).toBeVisible();
  }

  await visit('/admin/models');
  await press(page, 'Edit Hosted');
  await connect();
  await providers.update(id, { key: 'sk-2' });
  await expect(connected).toBeHidden();
  await connect();
  await fillDialog(page, { 'API key': 'sk-3' });
  await expect(connected).toBeHidden();
  await connect();
  await fillDialog(page, { URL: elsewhere, 'API key': '' });
  await expect(connected).toBeHidden();

  await clickSave(page);
  await expect(page.getByLabel('API key')).toHaveAccessibleDescription(/Enter the key again/);
  await expect(page.getByLabel('Extra headers')).toHaveAccessibleDescription(/old URL: X-Team/);
  await expectAccessible(page);
  await page.getByLabel('Remove the saved headers').check();
  await saveDialog(page, { 'API key': 'sk-4' });
  expect(await providers.getOne(id)).toMatchObject({ url: elsewhere, hasKey: true, headerNames: [] });

  // A key typed in a stale dialog goes to the URL that the dialog shows.
  await press(page, 'Edit Hosted');
  await providers.update(id, { url: model.url, clearKey: true });
  await saveDialog(page, { 'API key': 'sk-5' });
  expect(await providers.getOne(id)).toMatchObject({ url: elsewhere, hasKey: true });
});

test('what the environment sets is shown as such, and a preset keeps what was typed', async ({
  page,
  visit,
}) => {
  await visit('/admin/models');
  await press(page, 'Edit From the environment');
  await expect(page.getByLabel('URL')).toBeDisabled();
  await expect(page.getByLabel('URL')).toHaveAccessibleDescription(/CHATKEEP_MODEL_URL/);
  await expectAccessible(page);
  await saveDialog(page, { 'API key': 'sk-admin' });
  await press(page, 'Edit stand-in');
  await expect(page.getByRole('dialog').getByLabel('Model')).toBeDisabled();
  await press(page, 'Cancel');

  await press(page, 'Add provider');
  await page.getByLabel('Preset').selectOption('vLLM');
  await expect(page.getByLabel('Name')).toHaveValue('vLLM');
  await fillDialog(page, { Name: 'Basement', URL: 'http://127.0.0.1:9/v1' });
  await page.getByLabel('Preset').selectOption('llama.cpp');
  await expect(page.getByLabel('Name')).toHaveValue('Basement');
  await expect(page.getByLabel('URL')).toHaveValue('http://127.0.0.1:9/v1');
});

test('an agent of a deleted provider says so, and is given another', async ({
  page,
  model,
  owner,
  visit,
}) => {
  const provider = await owner.collection('providers').create({ name: 'Basement', url: model.url });
  const { id } = await owner
    .collection('agents')
    .create({ name: 'Poet', provider: provider.id, model: 'large' });
  await visit('/admin/models');
  await deleteRow(page, 'Basement');
  await expect(rowsOf(page, 'Agents').last()).toContainText('Its provider was deleted');
  await press(page, 'Choose provider Poet');
  await page.getByRole('dialog').getByLabel('Provider').selectOption('From the environment');
  await saveDialog(page);
  expect(await owner.collection('agents').getOne(id)).toMatchObject({
    provider: 'settings0000000',
    model: 'large',
  });
});

test('Escape, Close and a click outside do not drop typed text unasked', async ({ page, visit }) => {
  const question = page.getByText('Discard what you typed?');
  await visit('/settings/workspaces');
  await press(page, 'Edit Personal');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();

  await press(page, 'Edit Personal');
  await fillDialog(page, { Instructions: 'Use grams.' });
  await page.mouse.click(2, 2);
  for (let presses = 1; presses <= 5; presses++) {
    await page.keyboard.press('Escape');
    await expect(question).toBeVisible({ visible: presses % 2 === 1 });
    await expect(page.getByRole('dialog')).toBeVisible();
  }
  await expectAccessible(page);
  await press(page, 'Keep editing');
  await expect(page.getByLabel('Instructions')).toHaveValue('Use grams.');
  await press(page, 'Close');
  await press(page, 'Discard');
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('refusals name their cause, and an External ID says how many chats it linked', async ({
  page,
  server,
  owner,
  visit,
}) => {
  const agent = await owner.collection('agents').create({ slug: 'garden' });
  const { key } = await owner.send(`/api/chat/agents/${agent.id}/key`, { method: 'POST' });
  await fetch(`${server.url}/api/chat/activity`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' },
    body: JSON.stringify({
      sessionKey: 'web:linus',
      eventId: 'e1',
      role: 'user',
      ts: 1.78e12,
      text: 'Hello',
    }),
  });

  await visit('/admin/users');
  await press(page, 'Add user');
  for (const [label, typed, cause] of [
    ['Name', '  ', /only spaces/],
    ['Password', 'a'.repeat(80), /at most 71 characters/],
    ['Email', OWNER.email, /This email is already in use/],
  ] as const) {
    await fillDialog(page, {
      Name: 'Linus',
      Email: 'linus@example.com',
      Password: OWNER.password,
      [label]: typed,
    });
    await clickSave(page);
    await expect(page.getByLabel(label, { exact: true })).toHaveAccessibleDescription(cause);
  }
  await saveDialog(page, { Email: 'linus@example.com', 'External ID': ' linus ' });
  await expect(page.getByText('Linked 1 chat to Linus')).toBeVisible();
});

test('a sole owner changes their email, also when the answer is lost', async ({ page, server, visit }) => {
  await visit('/settings/account');
  await press(page, 'Change email');
  await fillDialog(page, { 'New email': 'new@example.com', 'Your password': 'not mine' });
  await clickSave(page);
  await expect(page.getByLabel('Your password')).toHaveAccessibleDescription('This is not your password.');
  await expectAccessible(page);
  await saveDialog(page, { 'Your password': OWNER.password });
  await expect(page.getByText('Signed in as new@example.com.')).toBeVisible();

  await loseAnswer(page, '/api/chat/account/email');
  await press(page, 'Change email');
  await saveDialog(page, { 'New email': 'newer@example.com', 'Your password': OWNER.password });
  await expect(page.getByText('Signed in as newer@example.com.')).toBeVisible();
  await server.client({ ...OWNER, email: 'newer@example.com' });
});
