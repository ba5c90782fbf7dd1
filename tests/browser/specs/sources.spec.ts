import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, lastReply, lastReplyText, numbered, say } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { pdfOf, PNG_BASE64 } from '../support/samples';

const sources = (page: Page) => lastReply(page).getByRole('list', { name: 'Sources' });
const citation = (page: Page) => lastReplyText(page).getByRole('button');
const HANDBOOK = pdfOf('Welcome to the harbour.', 'The lighthouse keeper gets thirty days of leave.');

test('a citation opens its web address, and a reply’s picture is attached', async ({
  page,
  context,
  visit,
  model,
}) => {
  const citations = numbered('https://example.org/tides/', 8);
  await context.route('https://example.org/**', (route) => route.fulfill({ body: 'Tides' }));
  const images = [{ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG_BASE64}` } }];
  model.script('When?', 'High tide is at noon[2].', { chunk: { citations }, delta: { images } });
  await visit();
  await say(page, 'When?');

  await expect(sources(page).getByRole('link')).toHaveCount(6);
  await expect(lastReply(page).locator('img')).toHaveJSProperty('naturalWidth', 8);
  await expectAccessible(page);
  await button(page, '2 more').click();
  await expect(sources(page).getByRole('link').last()).toHaveAttribute('href', citations[7]);
  const [opened] = await Promise.all([context.waitForEvent('page'), citation(page).click()]);
  await expect(opened).toHaveURL(citations[1]);
});

test('a citation shows its passage, and leads to the PDF’s page', async ({
  page,
  visit,
  model,
  owner,
  request,
}) => {
  const documents = owner.collection('documents');
  const { workspace } = await owner.send('/api/chat/boot', {});
  const file = new File([new Uint8Array(HANDBOOK)], 'Staff handbook.pdf');
  const { id } = await documents.create({ workspace: workspace.id, file });
  await expect.poll(async () => (await documents.getOne(id)).status, { timeout: 100_000 }).toBe('ready');
  const question = 'How much leave has a lighthouse keeper?';
  model.script(question, 'Thirty days [1].');
  await visit();
  await say(page, question);

  await expect(sources(page).getByRole('button').first()).toHaveText(/Staff handbook.pdf\s*page 2/);
  await citation(page).press('Enter');
  const dialog = page.getByRole('dialog', { name: 'Staff handbook.pdf' });
  await expect(dialog).toContainText('thirty days of leave');
  const address = await dialog.getByRole('link', { name: 'Open the PDF at page 2' }).getAttribute('href');
  expect(address).toMatch(/#page=2$/);
  const answer = await request.get(address!);
  expect(answer.headers()['content-disposition']).toMatch(/^inline/);
  expect(await answer.body()).toEqual(HANDBOOK);
  await expectAccessible(page);

  await page.keyboard.press('Escape');
  await expect(citation(page)).toBeFocused();
  await documents.delete(id);
  await citation(page).press('Enter');
  await expect(dialog).toContainText('The document has been deleted');
});

test('a passage of a file without pages names none, and its file is saved by name', async ({
  page,
  visit,
  model,
  owner,
}) => {
  const documents = owner.collection('documents');
  const { workspace } = await owner.send('/api/chat/boot', {});
  const file = new File(['Pets may stay in the garden.'], 'House rules.md');
  const { id } = await documents.create({ workspace: workspace.id, file });
  await expect.poll(async () => (await documents.getOne(id)).status).toBe('ready');
  model.script('Where may pets stay?', 'In the garden [1].');
  await visit();
  await say(page, 'Where may pets stay?');

  await expect(sources(page).getByRole('button')).toHaveText(/^1\s*House rules.md\s*$/);
  await citation(page).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download the document').click(),
  ]);
  expect(download.suggestedFilename()).toBe('House rules.md');
});

test('documents are attached, and a reply says what it got of them', async ({
  page,
  visit,
  model,
  owner,
}) => {
  const agents = owner.collection('agents');
  await agents.update((await agents.getFirstListItem('default = true')).id, { contextSize: 4096 });
  await visit();
  await page.locator('input[type=file]').setInputFiles([
    { name: 'Handbook.pdf', mimeType: 'application/pdf', buffer: HANDBOOK },
    { name: 'Sales.csv', mimeType: 'text/csv', buffer: Buffer.from('Ware;Preis\nBücher;3\n', 'latin1') },
  ]);
  await expect(page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')).toHaveText([
    /Handbook.pdf\s*PDF/,
    'Sales.csv',
  ]);
  await say(page, 'Sum up');
  await expect(lastReply(page)).toHaveAttribute('data-status', 'completed', { timeout: 100_000 });
  expect(JSON.stringify(model.requests)).toContain('thirty days of leave');
  expect(JSON.stringify(model.requests)).toContain('Bücher');
  await expect(button(page, 'Download Sales.csv')).toContainText(/Read as windows-1252/i);

  const log = numbered('The tide rose on day ', 20_000).join('.\n\n');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'Log.txt', mimeType: 'text/plain', buffer: Buffer.from(log) });
  await expect(button(page, 'Remove Log.txt')).toBeVisible();
  await say(page, 'What of day 77?');
  await expect(lastReply(page).getByRole('note')).toContainText([/passages/]);
  await expectAccessible(page);
});

test('refused, filtered and blank replies show as what they are', async ({ page, visit, model }) => {
  model.script('Refuse', '', { delta: { refusal: 'I cannot help with that.' } });
  model.script('Filter', 'Once upon a', { finishReason: 'content_filter' });
  model.script('Blank', '');
  await visit();
  for (const [prompt, shown] of [
    ['Refuse', /I cannot help with that.*Refused/s],
    ['Filter', /Once upon a.*Filtered/s],
    ['Blank', /Blank reply/],
  ] as const) {
    await say(page, prompt);
    await expect(lastReply(page)).toContainText(shown);
    await expect(button(lastReply(page), 'Retry')).toBeVisible();
    await expect(button(page, 'Continue')).toBeHidden();
  }
  await expectAccessible(page);
});
