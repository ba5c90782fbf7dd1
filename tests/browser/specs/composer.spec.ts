import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import {
  button,
  choose,
  composer,
  expectReply,
  prompts,
  replies,
  replyTexts,
  say,
  seedChat,
  sidebar,
} from '../support/chat';
import { expect, test } from '../support/fixtures';

const NOTES = {
  name: 'Мои Notes.txt',
  mimeType: 'text/plain',
  buffer: Buffer.from('The key is under the mat.'),
};
const attach = (page: Page, ...files: (typeof NOTES)[]) =>
  page.locator('input[type=file]').setInputFiles(files);

test('the Enter that confirms IME input sends nothing', async ({ page, context, visit }) => {
  await visit();
  await composer(page).focus();
  const devtools = await context.newCDPSession(page);
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await devtools.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 13,
  });
  await devtools.send('Input.insertText', { text: '日本' });
  // Safari ends the composition first, and then reports the Enter with this code.
  await devtools.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
  });
  await expect(composer(page)).toHaveValue('日本');

  await page.keyboard.press('Shift+Enter');
  await page.keyboard.insertText('語');
  await page.keyboard.press('Enter');
  await expect(replies(page)).toHaveCount(1);
  expect(await prompts(page).allTextContents()).toEqual(['日本\n語']);
});

test('a draft keeps its text, files and agent, for its own chat', async ({ page, visit, owner, model }) => {
  const [{ provider }] = await owner.collection('agents').getFullList({ filter: 'default = true' });
  await owner.collection('agents').create({ name: 'Reader', provider, model: 'stand-in-large' });
  await seedChat(owner, { title: 'Another chat' });
  await visit();
  await attach(page, NOTES);
  await choose(page, /^Agent/, 'Reader');
  await composer(page).fill('Where is\nthe key?');

  await sidebar(page).getByRole('link', { name: 'Another chat' }).click();
  await expect(composer(page)).toHaveValue('');
  await page.goto('/');
  await expect(composer(page)).toHaveValue('Where is\nthe key?');
  await expect(button(page, 'Remove Мои Notes.txt')).toBeVisible();
  await button(page, 'Send').click();
  await expect(replyTexts(page)).toContainText(/Мои Notes.txt.*The key is under the mat/s);
  expect(model.requests).toMatchObject([{ model: 'stand-in-large' }]);
  expect(await prompts(page).allTextContents()).toEqual(['Where is\nthe key?']);

  const download = page.waitForEvent('download');
  await button(page, 'Download Мои Notes.txt').click();
  expect((await download).suggestedFilename()).toBe(NOTES.name);
  expect(await readFile(await (await download).path())).toEqual(NOTES.buffer);
  await page.goto('/');
  await expect(button(page, 'Send')).toBeDisabled();
});

test('a pasted photo is made smaller, shown, and kept through an edit', async ({ page, visit, model }) => {
  await visit();
  await composer(page).evaluate(async (area) => {
    const canvas = new OffscreenCanvas(4096, 1024);
    canvas.getContext('2d')!.fillRect(0, 0, 2000, 1024);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'photo.png', { type: 'image/png' }));
    area.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await expect(button(page, 'Remove photo.png')).toBeVisible();
  await say(page, 'What is this?');
  await expectReply(page, 'You said: What is this?');
  await expect(button(page, 'View photo.png').getByRole('img')).toHaveJSProperty('naturalWidth', 2048);

  await composer(page).press('ArrowUp');
  await page.getByLabel('Edit message').fill('And now?');
  await page.keyboard.press('Enter');
  await expectReply(page, 'You said: And now?');
  expect(
    model.requests.map(({ messages }) => JSON.stringify(messages).split('data:image/png').length - 1),
  ).toEqual([1, 1]);
});

test('a file that cannot be attached gets a message, and the others stay', async ({ page, visit }) => {
  await visit();
  await attach(
    page,
    { name: 'report.doc', mimeType: 'application/msword', buffer: Buffer.alloc(512) },
    { name: 'photos.zip', mimeType: 'application/zip', buffer: Buffer.alloc(512) },
    NOTES,
  );
  await expect(page.getByRole('alert')).toHaveText([
    /report.doc.*old .doc format. Save it as .docx/,
    /photos.zip.*only images, text, PDF/,
  ]);
  await expect(page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')).toHaveText([
    'Мои Notes.txt',
  ]);
});

test('a draft outlives its chat, and starts a new one', async ({ page, visit, owner }) => {
  const id = await seedChat(owner, {}, 'Hello');
  await visit(`/c/${id}`);
  await composer(page).fill('Half written');
  await owner.collection('sessions').delete(id);
  await expect(page.getByText('This chat is gone')).toBeVisible();
  await composer(page).press('Enter');
  await expectReply(page, 'You said: Half written');
});

test('the message box grows with its text, up to eight lines', async ({ page, visit }) => {
  await visit();
  const heights = [];
  for (const lines of [1, 3, 30]) {
    await composer(page).fill('\n'.repeat(lines - 1));
    heights.push((await composer(page).boundingBox())!.height);
  }
  expect(heights.map((height) => height / heights[0])).toEqual([1, 3, 8]);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });

  test('Enter makes a new line, and the sidebar is a drawer', async ({ page, visit, owner }) => {
    await seedChat(owner, { title: 'Earlier' }, 'Hello');
    await visit();
    await expect(composer(page)).not.toBeFocused();
    await say(page, 'Two');
    await expect(composer(page)).toHaveValue('Two\n');
    await button(page, 'Send').tap();
    await expectReply(page, 'You said: Two');

    await button(page, 'Show sidebar').tap();
    await sidebar(page).getByRole('link', { name: 'Earlier' }).tap();
    await expect(sidebar(page)).toBeHidden();
    await expectReply(page, 'You said: Hello');
  });

  test('held sideways, the drawer still reaches the chats', async ({ page, visit, owner }) => {
    await seedChat(owner, { title: 'Earlier' });
    await page.setViewportSize({ width: 740, height: 340 });
    await visit();
    await button(page, 'Show sidebar').tap();
    const link = sidebar(page).getByRole('link', { name: 'Earlier' });
    await link.scrollIntoViewIfNeeded();
    await expect(link).toBeInViewport({ ratio: 0.9 });
  });
});
