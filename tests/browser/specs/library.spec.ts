import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, choose, sidebar } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { close, listen } from '../support/network';
import { pdfOf } from '../support/samples';

const file = (name: string, text: string) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const rows = (page: Page) => page.getByRole('list', { name: 'Documents' }).getByRole('listitem');
const passages = (page: Page) => page.getByRole('region', { name: 'Passages' });

async function pick(page: Page, open: () => Promise<void>, ...files: ReturnType<typeof file>[]) {
  const chooser = page.waitForEvent('filechooser');
  await open();
  await (await chooser).setFiles(files);
}

const add = (page: Page, ...files: ReturnType<typeof file>[]) =>
  pick(page, () => button(page, 'Choose files').click(), ...files);

test('files are added, searched, opened, replaced and deleted', async ({ page, visit }) => {
  await visit();
  await sidebar(page).getByRole('link', { name: 'Library' }).click();
  await add(
    page,
    file('lease.txt', 'Pets are allowed in the garden.'),
    file('broken.docx', 'PK\x03\x04 and no more'),
    file('old.doc', 'Old'),
  );
  await expect(page.getByRole('region', { name: 'Files that were not added' })).toContainText(
    /old\.doc.*\.docx/,
  );
  await expect(rows(page).filter({ hasText: 'broken.docx' })).toContainText('damaged');
  await expect(rows(page).filter({ hasText: 'lease.txt' })).toHaveAttribute('data-status', 'ready');
  await expectAccessible(page);

  await page.getByRole('searchbox').fill('Is a pet allowed?');
  await expect(passages(page)).toContainText('Pets are allowed in the garden.');
  await expectAccessible(page);
  const download = page.waitForEvent('download');
  await button(page, 'Open lease.txt').click();
  expect((await download).suggestedFilename()).toBe('lease.txt');

  await page.getByRole('searchbox').fill('');
  await pick(page, () => choose(page, 'More for lease.txt', 'Replace'), file('new.txt', 'No pets at all.'));
  await expect(rows(page).filter({ hasText: 'new.txt' })).toHaveAttribute('data-status', 'ready');
  await choose(page, 'More for broken.docx', 'Delete');
  await button(page, 'Delete').click();
  await expect(rows(page)).toHaveCount(1);
});

test('a passage opens its PDF at its page', async ({ page, context, visit }) => {
  await visit('/library');
  const buffer = pdfOf('Welcome to the harbour.', 'The keeper gets thirty days of leave.');
  await add(page, { name: 'Handbook.pdf', mimeType: 'application/pdf', buffer });
  await expect(rows(page)).toContainText('2 pages', { timeout: 100_000 });
  await page.getByRole('searchbox').fill('leave');
  await expect(passages(page)).toContainText('page 2');

  // This browser has no PDF viewer, and would download the file.
  await context.route('**/api/files/documents/**', (route) => route.fulfill({ body: 'A viewer' }));
  const [tab] = await Promise.all([context.waitForEvent('page'), button(page, 'Open Handbook.pdf').click()]);
  await expect(tab).toHaveURL(/\.pdf\?token=.+#page=2$/);
});

test('many dropped files come in pages, and those that a fault stopped are sent again', async ({
  page,
  visit,
}) => {
  await visit('/library');
  await expect(button(page, 'Choose files')).toBeVisible();
  await page.route('**/documents/records', (route) => route.abort(), { times: 2 });
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    for (let i = 0; i < 55; i++) dropped.items.add(new File([`Note ${i}`], `note-${i}.md`));
    return dropped;
  });
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  await expect(page.getByText('53 files, page 1 of 2')).toBeVisible({ timeout: 100_000 });
  await button(page, 'Try again').click();
  await expect(page.getByText('55 files, page 1 of 2')).toBeVisible();
  await button(page, 'Older').click();
  await expect(rows(page)).toHaveCount(5);

  await page.getByRole('searchbox').fill('note-54');
  await expect(rows(page)).toHaveText([/note-54\.md/]);
});

test("members read an agent's library, and only admins change it", async ({ page, visit, server }) => {
  await visit('/library');
  await page.getByRole('link', { name: 'stand-in' }).click();
  await expect(page.getByText('Everyone who can use this agent')).toBeVisible();
  await add(page, file('rules.md', 'Be kind'));
  await expect(rows(page)).toHaveCount(1);

  await visit(new URL(page.url()).pathname, { user: await server.addUser('Ann') });
  await expect(rows(page)).toHaveText([/rules\.md/]);
  await expect(button(page, 'Choose files')).toBeHidden();
  await expect(button(page, 'More for rules.md')).toBeHidden();
});

test('an admin chooses an embedding model, and sees its progress', async ({ page, visit, owner }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const embedder = createServer(async (request, response) => {
    const { model, input } = (await json(request)) as { model: string; input: string[] };
    if (input[0] === 'Be kind') await released;
    response.statusCode = model === 'small' ? 200 : 404;
    const data = input.map((_, index) => ({ index, embedding: [1, 2] }));
    response.end(JSON.stringify(model === 'small' ? { data } : { error: { message: 'No such model' } }));
  });
  await owner.collection('providers').create({ name: 'Vectors', url: `${await listen(embedder)}/v1` });
  const { id: workspace } = await owner.collection('workspaces').getFirstListItem('');
  await owner.collection('documents').create({ workspace, file: new File(['Be kind'], 'rules.md') });

  await visit('/admin/documents');
  await page.getByLabel('Embedding provider').selectOption('Vectors');
  await page.getByLabel('Embedding model').fill('large');
  await button(page, 'Save').click();
  await expect(page.getByText('No such model')).toBeVisible();
  await page.getByLabel('Embedding model').fill('small');
  await button(page, 'Save').click();
  await expect(page.getByText('Passages embedded: 0 of 1')).toBeVisible();
  await expectAccessible(page);
  release();
  await expect(page.getByText('Up to date: 1 passage embedded.')).toBeVisible();
  await close(embedder);
});
