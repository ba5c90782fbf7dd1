import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, expectReply, replyTexts, say } from '../support/chat';
import { expect, test } from '../support/fixtures';

// It is tests/harness/webui's team.sql and 0.6.sql, as a database.
const database = join(import.meta.dirname, '../support/webui.db');

async function choose(page: Page, file: Parameters<Page['setInputFiles']>[1]) {
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose a file').click();
  await (await chooser).setFiles(file);
}

const counts = (page: Page, name: string) => page.getByRole('row', { name }).getByRole('cell');

test('an owner reads the dry run and moves in, and a member signs in to her chats', async ({
  page,
  owner,
  server,
  visit,
  otherDevice,
}) => {
  await visit('/admin/move-in');
  await choose(page, { name: 'chats.db', mimeType: 'text/plain', buffer: Buffer.from('[]') });
  await expect(page.getByRole('alert')).toContainText('neither a SQLite database nor a zip');

  await page.getByText('People who have an account here already').click();
  await page.getByLabel('Addresses there and here').fill('root@example.com = owner@example.com\n');
  await choose(page, database);
  await expect(counts(page, 'People')).toHaveText(['4', '1', '0']);
  await expect(page.getByRole('list', { name: 'Things to check' })).toContainText('arrive suspended');
  await expect(page.getByRole('list', { name: 'Left out' })).toContainText('memories (2)');
  await expectAccessible(page);
  expect(await owner.collection('users').getFullList()).toHaveLength(1);

  const stale = await otherDevice('/admin/move-in');
  await expect(button(stale, 'Cancel')).toBeVisible();
  await page.reload();
  await button(page, 'Move in').click();
  await expect(page.getByRole('article').getByRole('status')).toContainText('The move is done');
  await expect(counts(page, 'Chats')).toHaveText(['2', '0', '2']);
  await button(stale, 'Cancel').click();
  await expect(stale.getByRole('article').getByRole('status')).toContainText('The move is done');

  const user = await server.client({ email: 'ann@example.com', password: 'öld password' });
  const ann = await otherDevice('/', { user });
  await button(ann, 'Home / Flat').click();
  await ann.getByRole('link', { name: 'Lease' }).click();
  await expect(replyTexts(ann)).toHaveText(['It is fair.']);
  await say(ann, 'And the deposit?');
  await expectReply(ann, 'You said: And the deposit?');
});
