import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { expectReply, say } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { chooseFromRowMenu } from '../support/settings';

const ROUTE = '**/api/chat/import*';

function claudeChat(name: string, turns = 1) {
  const chat_messages = Array.from({ length: 2 * turns }, (_, i) => ({
    uuid: `m${i}`,
    sender: i % 2 ? 'assistant' : 'human',
    text: `${name}, message ${i}`,
    created_at: new Date(1.7e12 + i * 1000).toISOString(),
    files: i ? [] : [{ file_name: 'door.png' }],
    attachments: i ? [] : [{ file_name: 'lease.pdf', extracted_content: 'Rent' }],
  }));
  return { uuid: name, name, chat_messages };
}

function file(name: string, content: unknown) {
  return { name, mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(content)) };
}

async function choose(page: Page, ...files: ReturnType<typeof file>[]) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Choose files' }).click();
  await (await chooser).setFiles(files);
}

const counts = (page: Page, name: string) => page.getByRole('article', { name }).getByRole('definition');

test('a dropped export is reported, listed and continued', async ({ page, server, visit }) => {
  await visit('/settings/import', { user: await server.addUser('Grace') });
  const chats = [claudeChat('Moving house'), { name: '<img src=x onerror=alert(1)>', chat_messages: null }];
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], 'conversations.json'));
    return data;
  }, JSON.stringify(chats));
  await page.getByText('Drop an export here').dispatchEvent('drop', { dataTransfer });

  await expect(counts(page, 'conversations.json')).toHaveText(['1', '0', '0', '1']);
  await expect(page.getByRole('list', { name: 'What was left out' })).toContainText(
    '<img src=x onerror=alert(1)> was skipped because its messages are missing',
  );

  await choose(page, file('manifest.json', { data_files: [] }), file('again.json', [chats[0]]));
  await expect(page.getByRole('alert')).toContainText('download conversations-000.zip');
  await expect(counts(page, 'again.json')).toHaveText(['0', '0', '1', '0']);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Moving house' }).click();
  await expect(page.getByRole('button', { name: 'Download lease.txt' })).toBeVisible();
  await expect(page.getByText('Not stored: door.png')).toBeVisible();
  await say(page, 'And then?');
  await expectReply(page, 'You said: And then?');

  await page.getByRole('button', { name: 'Edit', exact: true }).first().click();
  await expect(page.getByRole('note')).toHaveText(
    'Not stored here, so left out of the new version: door.png',
  );
});

test('a PDF is refused in words, without its bytes', async ({ page, visit }) => {
  await visit('/settings/import');
  const buffer = Buffer.from('%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj', 'latin1');
  await choose(page, { name: 'lease.pdf', mimeType: 'application/pdf', buffer });
  await expect(page.getByRole('alert')).toContainText(/export/);
  await expect(page.getByRole('alert')).not.toContainText(/%|\\x|\ufffd/);
});

test('a dropped folder is told apart from a file', async ({ page, visit }) => {
  await visit('/settings/import');
  const box = await page.getByText('Drop an export here').boundingBox();
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [import.meta.dirname], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await browser.send('Input.dispatchDragEvent', { type, data, x: box.x, y: box.y });
  await expect(page.getByRole('article', { name: 'specs' })).toContainText('Compress it into a zip');
});

test('an import shows its progress, and outlasts a reload', async ({ page, visit }) => {
  await visit('/settings/import');
  await choose(
    page,
    file(
      'large.json',
      Array.from({ length: 300 }, (_, i) => claudeChat(`Chat ${i}`, 20)),
    ),
  );
  await expect(page.getByText(/Importing: [1-9]\d* chats? so far/)).toBeVisible();
  await expect(page.getByRole('progressbar')).toHaveAttribute('value', /^[1-9]/);
  await page.reload();
  await expect(counts(page, 'large.json')).toHaveText(['300', '0', '0', '0'], { timeout: 120_000 });
});

test('an upload that does not arrive says so', async ({ page, visit }) => {
  await visit('/settings/import');
  await page.route(ROUTE, (route) => route.fulfill({ status: 413, body: '<h1>Too large</h1>' }));
  await choose(page, file('refused.json', []));
  await expect(page.getByRole('article', { name: 'refused.json' })).toContainText('A proxy in front');

  await page.route(ROUTE, (route) => route.abort());
  await choose(page, file('lost.json', []));
  await expect(page.getByRole('article', { name: 'lost.json' })).toContainText('The upload broke off');
});

test('an import goes to the active workspace, and its report leads there', async ({ page, owner, visit }) => {
  const work = await owner.collection('workspaces').create({ name: 'Work' });
  async function switchTo(name: string) {
    await page.getByRole('link', { name: 'Workspaces', exact: true }).click();
    await chooseFromRowMenu(page, name, 'Switch to it');
    await expect(page.getByRole('button', { name: `Workspace: ${name}` })).toBeVisible();
    await page.getByRole('link', { name: 'Import', exact: true }).click();
  }
  await visit('/settings');
  await switchTo('Work');
  await choose(page, file('conversations.json', [claudeChat('Moving house')]));
  await expect(counts(page, 'conversations.json')).toHaveText(['1', '0', '0', '0']);
  expect(await owner.collection('sessions').getFullList()).toMatchObject([{ workspace: work.id }]);

  await switchTo('Personal');
  await page.getByRole('button', { name: 'Show the chats in Work' }).click();
  await expect(page.getByRole('button', { name: 'Workspace: Work' })).toBeVisible();
  await expect(page.getByRole('main').getByText('Moving house', { exact: true })).toBeVisible();
});
