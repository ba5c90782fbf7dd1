import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, composer, lastReply, lastReplyText, say, seedChat, signIn } from '../support/chat';
import { expect, test } from '../support/fixtures';

const textFile = (name: string) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(`Inside ${name}`) });
const picker = (page: Page) => page.locator('input[type=file]');
const attached = (page: Page) => page.getByRole('list', { name: 'Attachments' }).getByRole('listitem');

test('a file is sent as it was when attached', async ({ page, visit }, testInfo) => {
  const path = testInfo.outputPath('notes.txt');
  await writeFile(path, 'As attached');
  await visit();
  await picker(page).setInputFiles(path);
  await expect(attached(page)).toHaveCount(1);
  await writeFile(path, 'Changed on disk afterwards');
  await say(page, 'Read this');
  await expect(lastReplyText(page)).toContainText('As attached');
});

test('a draft’s files follow between tabs', async ({ page, context, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(composer(other)).toBeVisible();
  await picker(page).setInputFiles([textFile('a.txt'), textFile('b.txt')]);
  await expect(attached(other)).toHaveText(['a.txt', 'b.txt']);
  await button(other, 'Remove a.txt').click();
  await expect(attached(page)).toHaveText(['b.txt']);
  await say(page, 'Read this');
  await expect(lastReplyText(other)).toContainText('Inside b.txt');
  await expect(attached(other)).toHaveCount(0);
});

test('an edit shows the message’s files, and can leave one out', async ({ page, visit }) => {
  await visit();
  await picker(page).setInputFiles([textFile('a.txt'), textFile('b.txt')]);
  await expect(attached(page)).toHaveCount(2);
  await say(page, 'Read these');
  await expect(lastReplyText(page)).toContainText('Inside a.txt');
  await button(page, 'Edit').click();
  await expect(attached(page)).toHaveText(['a.txt', 'b.txt']);
  await expectAccessible(page);
  await button(page, 'Remove a.txt').click();
  await page.reload();
  await expect(attached(page)).toHaveText(['b.txt']);

  await page.route('**/api/files/messages/**', (route) => route.abort());
  await button(page, 'Save and send').click();
  await expect(page.getByRole('alert')).toHaveText('“b.txt” could not be fetched from the server.');
  await page.unrouteAll();
  await button(page, 'Save and send').click();
  await expect(page.getByRole('group', { name: 'Version 2 of 2' })).toBeVisible();
  await expect(lastReplyText(page)).toContainText('Inside b.txt');
  await expect(lastReplyText(page)).not.toContainText('Inside a.txt');
});

test('a message with a file outlives an expired login', async ({ page, visit, server, owner }) => {
  // Without the stream and its polling, only the upload can find out that the login has expired.
  await page.route('**/api/realtime', (route) => route.abort());
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
  await picker(page).setInputFiles({
    ...textFile('a.txt'),
    buffer: Buffer.from('Inside a.txt\n'.repeat(200_000)),
  });
  await expect(attached(page)).toHaveCount(1);
  await page.route('**/api/chat/**', (route) => route.abort());
  const superuser = await server.client(undefined, '_superusers');
  await superuser.collection('users').update(owner.authStore.record!.id, { tokenKey: 'k'.repeat(50) });
  await say(page, 'Read this');
  await expect(page).toHaveURL('/signin');

  await page.unrouteAll();
  await signIn(page);
  const stored = () => superuser.collection('messages').getFullList({ filter: 'content = "Read this"' });
  await expect.poll(stored).toMatchObject([{ files: [expect.stringMatching(/\.txt$/)] }]);
  await expect(button(page, 'Download a.txt')).toBeVisible();
});

test('a reply says which file its model did not get', async ({ page, visit, server }) => {
  await visit();
  await picker(page).setInputFiles(textFile('a.txt'));
  await expect(attached(page)).toHaveCount(1);
  await say(page, 'Read this');
  await expect(lastReplyText(page)).toContainText('Inside a.txt');
  await rm(join(server.dir, 'storage'), { recursive: true });
  await say(page, 'Once more');
  await expect(lastReply(page).getByRole('note')).toHaveText(
    'Written without “a.txt”: missing from storage.',
  );
});
