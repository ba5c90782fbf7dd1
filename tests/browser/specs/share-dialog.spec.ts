import { readFile } from 'node:fs/promises';
import type PocketBase from 'pocketbase';
import { expectAccessible } from '../support/accessibility';
import { button, choose, seedChat } from '../support/chat';
import { expect, test } from '../support/fixtures';

/** A chat whose first message, and so its title, was about Lisbon until it was edited. */
async function editedChat(user: PocketBase) {
  const id = await seedChat(user, {}, 'a trip to Lisbon');
  const messages = user.collection('messages');
  const lisbon = await messages.getFirstListItem(`session = "${id}" && role = "user"`);
  const { task } = await messages.create({ replaces: lisbon.id, content: 'a trip to Oslo' });
  await expect.poll(async () => (await user.collection('tasks').getOne(task)).status).toBe('completed');
  return { id, lisbon: lisbon.id };
}

test('the share dialog shows what will be public, under a title of my choice', async ({
  page,
  visit,
  owner,
  request,
}) => {
  const { id } = await editedChat(owner);
  await visit(`/c/${id}`);
  await choose(page, 'Chat options', 'Share');
  const dialog = page.getByRole('dialog', { name: 'Share chat' });
  await expect(dialog.getByLabel('Public title')).toHaveValue('a trip to Oslo');
  const messages = dialog.getByRole('list', { name: '2 messages will be public' }).getByRole('listitem');
  await expect(messages).toHaveText(['User a trip to Oslo', 'Assistant You said: a trip to Oslo']);
  await expectAccessible(page);

  await dialog.getByLabel('Public title').fill('Up north');
  await button(page, 'Create link').click();
  const url = await dialog.getByRole('group', { name: 'Up north' }).getByLabel('Link').inputValue();
  const shared = await (await request.get(url)).text();
  expect(shared).toContain('<title>Up north</title>');
  expect(shared).not.toContain('Lisbon');
});

test('Share and Export act on the branch in view', async ({ page, visit, owner, request }) => {
  const { id, lisbon } = await editedChat(owner);
  await visit(`/c/${id}?m=${lisbon}`);
  await expect(page.getByText('You said: a trip to Lisbon')).toBeVisible();

  await choose(page, 'Chat options', 'Export');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download Markdown').click(),
  ]);
  const exported = await readFile(await download.path(), 'utf8');
  await choose(page, 'Chat options', 'Share');
  await button(page, 'Create link').click();
  const url = await page.getByRole('textbox', { name: 'Link' }).inputValue();

  for (const text of [exported, await (await request.get(url)).text()]) {
    expect(text).toContain('You said: a trip to Lisbon');
    expect(text).not.toContain('Oslo');
  }
});

test('a lost answer and further presses make one link', async ({ page, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
  await choose(page, 'Chat options', 'Share');
  await expect(page.getByLabel('Public title')).toHaveValue('Hello');
  await page.route('**/shares', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Create link').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();

  await button(page, 'Create link').dblclick();
  await expect(page.getByRole('dialog').getByRole('alert')).toBeHidden();
  await expect(button(page, 'Create link')).toBeEnabled();
  await expect(button(page, 'Revoke')).toHaveCount(1);
});

test('a double press makes one feed, and revokes one', async ({ page, visit }) => {
  await visit('/history');
  await button(page, 'Feeds').click();
  for (const name of ['One', 'Two']) {
    await page.getByLabel('Name').fill(name);
    await button(page, 'Create feed').dblclick({ delay: 150 });
    await expect(page.getByRole('group', { name })).toBeVisible();
  }
  await expect(button(page, 'Revoke')).toHaveCount(2);

  await button(page, 'Revoke').first().dblclick({ delay: 150 });
  await expect(button(page, 'Create feed')).toBeEnabled();
  await expect(page.getByRole('dialog').getByRole('group')).toHaveText([/One/]);
});

test('a reply that is too costly to format is shown as text', async ({ page, visit, owner, model }) => {
  const costly = '- '.repeat(8000) + 'a';
  model.script('Go', `**Before**\n\n${costly}${'\n'.repeat(16_000)}**After**`);
  await visit(`/c/${await seedChat(owner, {}, 'Go')}`);
  const reply = page.getByRole('article', { name: 'Reply' });
  await expect(reply.locator('strong')).toHaveText(['Before', 'After']);
  await expect(reply).toContainText(costly);
});
