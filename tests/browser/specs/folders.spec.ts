import type { Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { expectAccessible } from '../support/accessibility';
import { button, choose, expectReply, numbered, say, sidebar, toast } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { importChats } from '../support/folders';
import { saveDialog } from '../support/settings';

const link = (page: Page, name: string) => sidebar(page).getByRole('link', { name, exact: true });
const box = (page: Page, name: string) => page.getByRole('checkbox', { name, exact: true });
const chatsOf = (page: Page, folder: string) =>
  sidebar(page).getByRole('list', { name: folder, exact: true }).getByRole('link');
const titled = (...titles: string[]) => titles.map((title) => ({ title }));

/** The titles of the chats that pass a filter of the collection API. */
async function stored(user: PocketBase, filter: string): Promise<string[]> {
  const chats = await user.collection('sessions').getFullList({ filter, sort: 'title' });
  return chats.map(({ title }) => title);
}

test('folders are made, filled by dragging and deleted, and another device follows', async ({
  page,
  owner,
  visit,
  otherDevice,
}) => {
  await importChats(owner, titled('Rome', 'Oslo', 'Tax'));
  await visit();
  const other = await otherDevice();
  await button(page, 'New folder').click();
  await saveDialog(page, { Name: '<b>Trips</b>' });
  await expect(sidebar(page).getByText('No chats yet')).toBeVisible();
  await button(page, '<b>Trips</b>').hover();
  await choose(page, 'Options for the folder <b>Trips</b>', 'Rename');
  await saveDialog(page, { Name: 'Trips' });

  await link(page, 'Rome').dragTo(button(page, 'Trips'));
  await expect(chatsOf(page, 'Trips')).toHaveText(['Rome']);
  await button(other, 'Trips').click();
  await expect(chatsOf(other, 'Trips')).toHaveText(['Rome']);

  await link(page, 'Oslo').click({ modifiers: ['Shift'] });
  await box(page, 'Tax').check();
  await box(page, 'Tax').dragTo(button(page, 'Trips'));
  await expect(chatsOf(other, 'Trips')).toHaveText(['Rome', 'Oslo', 'Tax']);
  await expect(page.getByRole('checkbox')).toHaveCount(0);
  const { height } = (await sidebar(page).boundingBox())!;
  await link(page, 'Tax').dragTo(sidebar(page), { targetPosition: { x: 100, y: height - 120 } });
  await expect(chatsOf(other, 'Trips')).toHaveText(['Rome', 'Oslo']);

  await button(page, 'Trips').hover();
  await choose(page, 'Options for the folder Trips', 'New chat in this folder');
  await expect(page.getByRole('heading', { name: 'New chat in Trips' })).toBeVisible();
  await say(page, 'Riga');
  await expectReply(page, 'You said: Riga');
  await other.reload();
  await expect(chatsOf(other, 'Trips')).toHaveText(['Riga', 'Rome', 'Oslo']);
  await expectAccessible(page);

  await button(page, 'Trips').hover();
  await choose(page, 'Options for the folder Trips', 'Delete folder');
  await button(page.getByRole('dialog'), 'Delete').click();
  await expect(sidebar(other).getByRole('listitem')).toHaveText(['Riga', 'Rome', 'Oslo', 'Tax']);
});

test('the keyboard moves, archives and deletes many, and each can be undone', async ({
  page,
  owner,
  visit,
}) => {
  await importChats(owner, titled('A', 'B', 'C', 'D'));
  await owner.collection('workspaces').create({ name: 'Work' });
  await visit('/history');
  const { keyboard } = page;
  async function select(first: string) {
    await sidebar(page)
      .getByRole('button', { name: `Options for ${first}` })
      .press('Enter');
    await page.getByRole('menuitem', { name: 'Select' }).press('Enter');
    await expect(box(page, first)).toBeFocused();
    for (const key of ['ArrowDown', 'ArrowDown', 'Shift+Space']) await keyboard.press(key);
    await expect(page.getByText('3 selected')).toBeVisible();
  }

  await select('A');
  for (const key of ['Tab', 'Tab', 'Enter']) await keyboard.press(key);
  await page.getByRole('dialog').getByLabel('Workspace').selectOption('Work');
  await page.getByRole('dialog').getByRole('searchbox').fill('Letters');
  await expect(button(page, 'New folder “Letters”')).toBeVisible();
  await expectAccessible(page);
  await keyboard.press('Enter');
  await expect(toast(page, '3 chats moved to “Letters”')).toBeVisible();
  expect(await stored(owner, 'workspace.name = "Work" && folder.name = "Letters"')).toEqual(['A', 'B', 'C']);
  await keyboard.press('ControlOrMeta+z');
  await expect(sidebar(page).getByRole('listitem')).toHaveText(['A', 'B', 'C', 'D']);

  for (const [action, filter] of [
    ['Archive', 'archived = true'],
    ['Delete', 'deleteAt != ""'],
  ]) {
    await select('B');
    await button(page, action).press('Enter');
    await expect(sidebar(page).getByRole('listitem')).toHaveText(['A']);
    await expect(toast(page, '3 chats')).toBeVisible();
    expect(await stored(owner, filter)).toEqual(['B', 'C', 'D']);
    await keyboard.press('ControlOrMeta+z');
    await expect(sidebar(page).getByRole('listitem')).toHaveText(['A', 'B', 'C', 'D']);
    expect(await stored(owner, filter)).toEqual([]);
  }

  await select('A');
  await keyboard.press('Escape');
  await expect(link(page, 'A')).toBeVisible();
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test('a long folder leads to the history, where a delete waits for the network and outlives the tab', async ({
    page,
    context,
    owner,
    visit,
  }) => {
    const others = numbered('Folder ', 8).map((name) => ({ title: `In ${name}`, folder: name }));
    await importChats(owner, [
      ...numbered('Note ', 22).map((title) => ({ title, folder: 'Notes' })),
      ...others,
    ]);
    await visit();
    await button(page, 'Show sidebar').tap();
    const folders = sidebar(page).getByRole('list', { name: 'Folders' }).locator('> li');
    await expect(folders).toHaveCount(5);
    await button(page, 'Show all 9 folders').tap();
    await expect(folders).toHaveCount(9);
    await button(page, 'Notes').tap();
    await expect(chatsOf(page, 'Notes')).toHaveCount(20);
    await link(page, 'Show all its chats').tap();
    await expect(page.getByText('22 chats')).toBeVisible();

    await button(page, 'Select').tap();
    await box(page, 'Select all').tap();
    await page.getByRole('list', { name: 'Chats' }).getByRole('checkbox').first().tap();
    await expectAccessible(page);
    await context.setOffline(true);
    await button(page, 'Delete').tap();
    await expect(toast(page, 'The server cannot be reached.')).toBeVisible();
    await expect(page.getByText('21 selected')).toBeVisible();

    await context.setOffline(false);
    await button(page, 'Delete').press('Enter');
    await expect(toast(page, '21 chats deleted')).toBeVisible();
    await page.close();
    await expect.poll(() => stored(owner, 'folder.name = "Notes"')).toHaveLength(1);
  });

  test('the admin’s pages have a list of their own, and keep their old addresses', async ({
    page,
    owner,
    visit,
  }) => {
    await importChats(owner, titled('Rome'));
    await visit('/settings/users');
    await expect(page).toHaveURL('/admin/users');
    await button(page, 'Show sidebar').tap();
    await expect(link(page, 'Users')).toHaveAttribute('aria-current', 'page');
    await expectAccessible(page);
    await link(page, 'Back to your chats').tap();

    await button(page, 'Show sidebar').tap();
    await expect(link(page, 'Everyone’s chats')).toBeHidden();
    await link(page, 'Rome').tap();
    const chat = page.url();
    await button(page, 'Show sidebar').tap();
    await link(page, 'Admin').tap();
    await link(page, 'Everyone’s chats').tap();
    await expect(page).toHaveURL('/chats');
    await button(page, 'Show sidebar').tap();
    await link(page, 'Back to your chats').tap();
    await expect(page).toHaveURL(chat);
  });
});
