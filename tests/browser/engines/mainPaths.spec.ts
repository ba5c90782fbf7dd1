import { writeFile } from 'node:fs/promises';
import type { ModelRequest } from '../support/model';
import { expect, test } from './fixtures';
import { COMPOSER, DRAFT_FILES, OFFLINE_NOTICE, PROMPTS, REPLY_TEXTS, SEND, UNSENT, type Tab } from './tab';

const OPENING = 'The keeper climbed the stairs.';
const STORY = `${OPENING} She lit the lamp 🕯️. The ships came home.`;
const NOTES = 'The key is under the mat.';

async function saveFile(name: string, content: string | Buffer): Promise<string> {
  const path = test.info().outputPath(name);
  await writeFile(path, content);
  return path;
}

async function drawPhoto(tab: Tab, width: number, height: number): Promise<Buffer> {
  const draw = (size: { width: number; height: number }) => {
    const canvas = Object.assign(document.createElement('canvas'), size);
    const context = canvas.getContext('2d')!;
    context.fillStyle = 'teal';
    context.fillRect(0, 0, size.width, size.height);
    return canvas.toDataURL('image/jpeg');
  };
  const url = await tab.driver.evaluate(draw, { width, height });
  return Buffer.from(url.split(',')[1], 'base64');
}

function pictureUrls({ messages }: ModelRequest): string[] {
  const parts = messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
  return parts.flatMap((part) => part.image_url?.url ?? []);
}

/** Runs in the page. Tells whether the browser holds both the app and the user's list of chats. */
async function opensOffline(user: string): Promise<boolean> {
  if (!navigator.serviceWorker.controller) return false;
  const opening = indexedDB.open(`chatkeep.${user}.cache`);
  await new Promise((resolve) => (opening.onsuccess = resolve));
  const reading = opening.result.transaction('cache').objectStore('cache').get('snapshot');
  await new Promise((resolve) => (reading.onsuccess = resolve));
  return reading.result?.sessions.length > 0;
}

test('a reply streams in, is drawn as Markdown, and can be followed up', async ({ tab, model }) => {
  const markdown =
    'It is **round**: $A = \\pi r^2$.\n\n| r | A |\n|---|---|\n| 1 | 3.14 |\n\n```go\nfunc area() {}\n```';
  const reply = model.script('What is a circle?', markdown, { gated: true });
  await tab.say('What is a circle?');
  reply.release('It is');
  await tab.expectTexts(REPLY_TEXTS).toEqual(['It is']);
  reply.finish();
  await tab.expectReplies(expect.stringContaining('It is round'));
  await tab.expectTexts('[data-text] :is(strong, td, .hljs-keyword)').toEqual(['round', '1', '3.14', 'func']);
  await tab.expectTexts('[data-text] .katex').toHaveLength(1);

  await tab.driver.type(COMPOSER, 'Thanks');
  await tab.driver.click(SEND);
  await tab.expectReplies(expect.stringContaining('It is round'), 'You said: Thanks');
  await tab.expectTexts(PROMPTS).toEqual(['What is a circle?', 'Thanks']);
  expect(model.requests).toHaveLength(2);
});

test('a reload mid-reply shows the text so far and carries on', async ({ tab, model }) => {
  const reply = model.script('Tell a story', STORY, { gated: true });
  await tab.say('Tell a story');
  reply.release(OPENING);
  await tab.expectTexts(REPLY_TEXTS).toEqual([OPENING]);

  await tab.reload();
  await tab.expectTexts(REPLY_TEXTS).toEqual([OPENING]);
  reply.release('She lit');
  await tab.expectTexts(REPLY_TEXTS).toEqual([`${OPENING} She lit`]);
  reply.finish();
  await tab.expectReplies(STORY);
  expect(reply.requests).toHaveLength(1);
});

test('a reply outlives kill -9 under an open page', async ({ tab, model, server }) => {
  const reply = model.script('Tell a story', STORY, { gated: true });
  await tab.say('Tell a story');
  reply.release(OPENING);
  await tab.expectTexts(REPLY_TEXTS).toEqual([OPENING]);

  await server.kill();
  await tab.expectTexts(OFFLINE_NOTICE).toEqual([expect.stringContaining('Offline.')]);
  await tab.expectTexts(REPLY_TEXTS).toEqual([OPENING]);
  await server.start();
  reply.finish();
  await tab.expectReplies(STORY);
  await tab.expectTexts(OFFLINE_NOTICE).toEqual([]);
});

test('a text file and a photo outlive a reload in the draft, and reach the model', async ({ tab, model }) => {
  const notes = await saveFile('Мои notes.txt', NOTES);
  const photo = await saveFile('photo.jpg', await drawPhoto(tab, 3000, 1500));
  await tab.attach(notes, photo);
  await tab.reload();
  await tab.expectTexts(DRAFT_FILES).toHaveLength(2);

  await tab.say('Look');
  await tab.expectReplies(expect.stringMatching(/Мои notes.txt.*The key is under the mat/s));
  expect(pictureUrls(model.requests[0])).toEqual([expect.stringMatching(/^data:image\/jpeg/)]);
  const shownWidth = () =>
    document.querySelector<HTMLImageElement>('article[data-message] img')?.naturalWidth;
  await expect.poll(() => tab.driver.evaluate(shownWidth)).toBe(2048);
});

test('messages sent offline outlive a reload, and arrive once and in order', async ({
  tab,
  model,
  owner,
  faultyProxy: proxy,
}) => {
  await tab.say('First');
  await tab.expectReplies('You said: First');
  await expect.poll(() => tab.driver.evaluate(opensOffline, owner.authStore.record!.id)).toBe(true);

  proxy.refusing = true;
  proxy.cut();
  await tab.say('Second');
  await tab.expectTexts(UNSENT).toHaveLength(1);
  await tab.attach(await saveFile('notes.txt', NOTES));
  await tab.say('Third');
  const waiting = [/Second.*Waiting to send/s, /notes.txt.*Third.*Waiting to send/s].map((text) =>
    expect.stringMatching(text),
  );
  await tab.expectTexts(UNSENT).toEqual(waiting);
  // A message is shown at once, and its draft is dropped when the outbox has stored it.
  await expect
    .poll(() => tab.driver.evaluate(() => Object.values(localStorage).join()))
    .not.toContain('Third');
  await tab.reload();
  await tab.expectTexts(UNSENT).toEqual(waiting);

  proxy.refusing = false;
  await tab.expectReplies('You said: First', 'You said: Second', expect.stringContaining(NOTES));
  await tab.expectTexts(PROMPTS).toEqual(['First', 'Second', 'Third']);
  await tab.expectTexts(UNSENT).toEqual([]);
  expect(model.requests).toHaveLength(3);
});
