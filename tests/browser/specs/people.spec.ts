import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { chooseFromRowMenu, rowsOf } from '../support/settings';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

async function signIn(page: Page, email: string) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(OWNER.password);
  await press(page, 'Sign in');
}

test('someone joins by an invite, is suspended and restored, and is deleted', async ({
  page,
  browser,
  server,
  owner,
  visit,
}) => {
  const login = { email: 'ann@example.com', password: OWNER.password };
  const dialog = page.getByRole('dialog');
  await owner.collection('groups').create({ name: 'Sales' });
  await owner.collection('groups').create({ name: 'Legal' });
  await visit('/admin/users');

  await press(page, 'Invite');
  await dialog.getByLabel('Email').fill(login.email);
  await dialog.getByLabel('Sales').check();
  await expectAccessible(page);
  await press(page, 'Create link');
  const link = await dialog.getByRole('textbox', { name: 'Invite link' }).inputValue();
  await press(page, 'Invite another');
  await press(page, 'Create link');
  await press(page, 'Done');
  await expect(rowsOf(page, 'Invites')).toContainText(['Anyone with the link', 'Sales']);
  await press(page, 'Revoke Anyone with the link');
  await press(page, 'Revoke');
  await expect(rowsOf(page, 'Invites')).toContainText([login.email]);

  await page.goto(link);
  await expect(page.getByText('Sign out first to accept an invite.')).toBeVisible();
  await page.goto('/admin/users');

  const hers = await (await browser.newContext()).newPage();
  await hers.goto(link);
  await expect(hers.getByLabel('Email')).toHaveValue(login.email);
  await hers.getByLabel('Name').fill('Ann');
  await hers.getByLabel('Password').fill(login.password);
  await expectAccessible(hers);
  await press(hers, 'Create account');
  await expect(hers.getByRole('button', { name: 'Account: Ann' })).toBeVisible();
  await expect(rowsOf(page, 'Invites')).toHaveCount(0);
  const ann = await server.client(login);
  await ann.collection('messages').create({ content: 'Hello' });
  await ann.send('/api/chat/keys', { method: 'POST', body: { name: 'Script' } });

  await chooseFromRowMenu(page, 'Ann', 'Suspend');
  await press(page, 'Suspend');
  await expect(rowsOf(page, 'Users').last()).toContainText('Suspended');
  await expect(hers).toHaveURL(/signin$/);
  await expect(hers.getByLabel('Email')).toBeVisible();
  await expect(hers.getByRole('alert')).toBeHidden();
  await signIn(hers, login.email);
  await expect(hers.getByRole('alert')).toContainText('This account is suspended');
  await hers.goto(link);
  await expect(hers.getByRole('alert')).toContainText('This invite has been used');
  await hers.getByRole('link', { name: 'I have an account' }).click();

  await chooseFromRowMenu(page, 'Ann', 'Restore');
  await expect(rowsOf(page, 'Users').last()).not.toContainText('Suspended');
  await signIn(hers, login.email);
  await expect(hers.getByRole('button', { name: 'Account: Ann' })).toBeVisible();

  await chooseFromRowMenu(page, 'Ann', 'Delete');
  await expect(dialog.getByRole('listitem')).toHaveText(['1 chat', '1 workspace', '1 API key']);
  const download = page.waitForEvent('download');
  await press(page, 'Export their chats first');
  expect(await (await download).failure()).toBeNull();
  await expectAccessible(page);
  await press(page, 'Delete');
  await expect(rowsOf(page, 'Users')).toHaveCount(1);
  await hers.context().close();
});

test('an invite outlives a group that was ticked, and a revoke that comes too late says so', async ({
  page,
  owner,
  visit,
}) => {
  const dialog = page.getByRole('dialog');
  const group = await owner.collection('groups').create({ name: 'Sales' });
  await visit('/admin/users');
  await press(page, 'Invite');
  await dialog.getByLabel('Sales').check();
  await owner.collection('groups').delete(group.id);
  await expect(dialog.getByLabel('Sales')).toBeHidden();
  await press(page, 'Create link');
  const link = await dialog.getByRole('textbox', { name: 'Invite link' }).inputValue();
  await press(page, 'Done');

  await press(page, 'Revoke Anyone with the link');
  const body = { token: link.split('#')[1], email: 'ann@example.com', password: OWNER.password };
  await owner.send('/api/chat/invites/accept', { method: 'POST', body });
  await press(page, 'Revoke');
  await expect(page.getByText('This invite had already been used or revoked.')).toBeVisible();
  await expect(rowsOf(page, 'Users').last()).toContainText(body.email);
});

test('signing out everywhere reaches another device, and takes its copies of chats', async ({
  page,
  owner,
  visit,
  otherDevice,
}) => {
  const phone = await otherDevice('/');
  const copies = () =>
    phone.evaluate(async (user) => {
      const settled = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const { name } =
        (await indexedDB.databases()).find((db) => db.name?.includes(user) && db.name.includes('cache')) ??
        {};
      if (!name) return 0;
      const database = await settled(indexedDB.open(name));
      const store = database.objectStoreNames[0]!;
      return settled(database.transaction(store).objectStore(store).count());
    }, owner.authStore.record!.id);
  await expect.poll(copies).toBeGreaterThan(0);

  await visit('/settings/account');
  await press(page, 'Sign out everywhere');
  await expect(page.getByText('You are signed out everywhere')).toBeVisible();
  await expect(page).toHaveURL('/signin');
  await expect(phone).toHaveURL(/signin$/);
  await expect.poll(copies).toBe(0);
});
