import { expectAccessible } from '../support/accessibility';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { chooseFromRowMenu, clickSave, deleteRow, fillDialog, rowsOf, saveDialog } from '../support/settings';

test('a member changes their name, theme and password, and sees no admin page', async ({
  page,
  server,
  visit,
}) => {
  await visit('/settings', { user: await server.addUser('Grace') });
  await expect(page.getByRole('navigation', { name: 'Settings' }).getByRole('link')).toHaveText([
    'Account',
    'Workspaces',
    'Prompts',
    'My agents',
    'Usage',
    'Import',
  ]);
  await expectAccessible(page);

  await page.getByLabel('Name').fill('Grace H.');
  await page.getByRole('button', { name: 'Save profile' }).click();
  await expect(page.getByText('Profile saved')).toBeVisible();
  await page.getByLabel('Theme').selectOption('Dark');

  await page.getByLabel('Current password').fill('not the password');
  await page.getByLabel('New password').fill('a new password');
  await page.getByRole('button', { name: 'Change password' }).click();
  await expect(page.getByLabel('Current password')).toHaveAccessibleDescription(
    'This is not your current password.',
  );
  await page.getByLabel('Current password').fill(OWNER.password);
  await page.getByRole('button', { name: 'Change password' }).click();
  await expect(page.getByText('Password changed')).toBeVisible();

  await page.reload();
  await expect(page.getByLabel('Name')).toHaveValue('Grace H.');
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  const grace = await server.client({ email: 'grace@example.com', password: 'a new password' });
  expect(grace.authStore.record?.name).toBe('Grace H.');

  await page.goto('/admin/users');
  await expect(page.getByText('There is no such page')).toBeVisible();
});

test('a workspace’s instructions reach the model, and its chats outlive it', async ({
  page,
  owner,
  model,
  visit,
}) => {
  await visit('/settings/workspaces');
  await page.getByRole('button', { name: 'Add workspace' }).click();
  await expectAccessible(page);
  await saveDialog(page, { Name: '<b>Bakery</b>' });
  await page.getByRole('button', { name: 'Edit <b>Bakery</b>' }).click();
  await saveDialog(page, { Instructions: 'Use metric units.' });
  await expect(rowsOf(page, 'Workspaces')).toContainText(['Personal', '<b>Bakery</b>']);
  await expectAccessible(page);

  const [personal, bakery] = await owner.collection('workspaces').getFullList({ sort: 'created' });
  const chat = await owner.collection('sessions').create({ workspace: bakery.id });
  await owner.collection('messages').create({ session: chat.id, content: 'How much flour?' });
  await expect.poll(() => model.requests[0]?.messages[0].content).toContain('Use metric units.');

  await chooseFromRowMenu(page, '<b>Bakery</b>', 'Switch to it');
  await expect(rowsOf(page, 'Workspaces').filter({ hasText: 'Active' })).toContainText(['<b>Bakery</b>']);

  await deleteRow(page, '<b>Bakery</b>');
  await expect(page.getByRole('button', { name: 'Workspace: Personal' })).toBeVisible();
  expect((await owner.collection('sessions').getOne(chat.id)).workspace).toBe(personal.id);
  await expect(page.getByRole('button', { name: 'More for Personal' })).toBeHidden();
});

test('the owner adds, promotes, resets and deletes a user', async ({ page, server, visit }) => {
  const login = { email: 'linus@example.com', password: 'first password' };
  await visit('/admin/users');
  await page.getByRole('button', { name: 'Add user' }).click();
  await fillDialog(page, { Name: 'Linus', Email: OWNER.email, Password: login.password });
  await clickSave(page);
  await expect(page.getByLabel('Email')).toHaveAttribute('aria-invalid', 'true');
  await expectAccessible(page);
  await saveDialog(page, { Email: login.email });
  expect((await server.client(login)).authStore.record).toMatchObject({ role: 'member', verified: true });

  await page.getByRole('button', { name: 'Edit Linus' }).click();
  await page.getByLabel('Role').selectOption('Admin');
  await saveDialog(page, { 'External ID': 'U123' });
  await expect(rowsOf(page, 'Users').last()).toContainText(login.email);
  await expectAccessible(page);

  await chooseFromRowMenu(page, 'Linus', 'Reset password');
  await saveDialog(page, { 'New password': 'second password' });
  await expect(server.client(login)).rejects.toThrow();
  login.password = 'second password';
  expect((await server.client(login)).authStore.record).toMatchObject({ role: 'admin', externalId: 'U123' });

  await page.getByRole('button', { name: `Edit ${OWNER.email}` }).click();
  await saveDialog(page, { 'External ID': 'U1' });
  await expect(rowsOf(page, 'Users').first()).toContainText('U1');

  await deleteRow(page, 'Linus');
  await expect(server.client(login)).rejects.toThrow();
});

test('an admin manages members only', async ({ page, server, visit }) => {
  await server.addUser('Peer', 'admin');
  await visit('/admin/users', { user: await server.addUser('Ada', 'admin') });
  await page.getByRole('button', { name: 'Add user' }).click();
  await expect(page.getByLabel('Role')).toBeDisabled();
  await saveDialog(page, { Name: 'Linus', Email: 'linus@example.com', Password: 'first password' });

  await expect(rowsOf(page, 'Users')).toHaveCount(4);
  await expect(page.getByRole('main').getByRole('button', { name: /^Edit/ })).toHaveAccessibleName(
    'Edit Linus',
  );
  await chooseFromRowMenu(page, 'Linus', 'Reset password');
  await saveDialog(page, { 'New password': 'second password' });
  const linus = await server.client({ email: 'linus@example.com', password: 'second password' });
  expect(linus.authStore.record?.role).toBe('member');
});
