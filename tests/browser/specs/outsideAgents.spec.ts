import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expectAccessible } from '../support/accessibility';
import { test as base, expect } from '../support/fixtures';
import { chooseFromRowMenu, rowsOf, saveDialog } from '../support/settings';

const test = base.extend<{ folder: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  folder: async ({}, use) => {
    const folder = await mkdtemp(join(tmpdir(), 'transcripts-'));
    await use(folder);
    await rm(folder, { recursive: true });
  },
  settings: ({ folder }, use) => use({ CHATKEEP_TRANSCRIPTS: folder, CHATKEEP_SYNC_INTERVAL: '0' }),
});

const ts = 1_780_000_000_000;
const line = (id: string, type: string, text: string) =>
  JSON.stringify({ id, type, ts, data: { text } }) + '\n';

async function write(folder: string, key: string, content: string) {
  const sessions = join(folder, 'agents/garden/data/sessions');
  await mkdir(sessions, { recursive: true });
  await writeFile(join(sessions, `${key}.jsonl`), content);
}

test('an admin syncs, and sees the progress and what failed', async ({ page, folder, visit }) => {
  await visit('/admin/outside');
  const section = page.getByRole('region', { name: 'Transcripts' });
  const sync = section.getByRole('button', { name: 'Sync' });
  await sync.click();
  await expect(section).toContainText(`Looked for ${folder}/agents/`);

  const lines = Array.from({ length: 20_000 }, (_, n) => line(`e${n}`, 'user', 'Is it ripe?'));
  await write(folder, 'bridle:ada', lines.join(''));
  await write(folder, 'slack:<b>U1', 'not a transcript\n');
  await write(folder, 'slack:U2', 'a broken line\n' + lines[0]);
  await sync.click();
  await expect(section.getByRole('progressbar')).toBeVisible();
  await expect(section).toContainText('20,001 new messages and 2 new chats', { timeout: 90_000 });
  await expect(section.getByRole('alert')).toContainText('slack:<b>U1.jsonl no line holds an event');
  await expect(section).toContainText('Lines were skipped in 1 transcript');
  await expect(rowsOf(page, 'Agents’ keys').last()).toContainText(/garden\s+No key/);
  await expectAccessible(page);
});

test('a key is shown once, and works until it is revoked', async ({ page, request, visit }) => {
  await visit('/admin/outside');
  await page.getByRole('button', { name: 'Add agent' }).click();
  await saveDialog(page, { Slug: 'garden' });
  await page.getByRole('button', { name: 'Issue key garden' }).click();
  const key = await page.getByRole('textbox', { name: 'Key' }).inputValue();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Close', exact: true }).click();

  const data = { sessionKey: 'slack:U1', eventId: 'e1', role: 'user', ts, text: 'Hello' };
  const report = async () =>
    (
      await request.post('/api/chat/activity', { data, headers: { Authorization: `Bearer ${key}` } })
    ).status();
  expect(await report()).toBe(200);
  await chooseFromRowMenu(page, 'garden', 'Revoke key');
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await expect(page.getByRole('button', { name: 'Issue key garden' })).toBeVisible();
  expect(await report()).toBe(401);
});

test('a member syncs, and watches a preview become the whole reply', async ({
  page,
  request,
  folder,
  server,
  owner,
  visit,
}) => {
  const ada = await server.addUser('Ada');
  const sessionKey = `bridle:${ada.authStore.record?.id}`;
  const question = line('e1', 'user', 'When do I sow beans?');
  await write(folder, sessionKey, question);
  await visit('/history', { user: ada });
  await page.getByRole('button', { name: 'Sync' }).click();
  await expect(page.getByText('Synced 1 new message')).toBeVisible();
  await page.getByRole('list', { name: 'Chats' }).getByRole('link').click();
  await expect(page.getByRole('article', { name: 'Message' })).toBeVisible();

  const agent = await owner.collection('agents').getFirstListItem('slug = "garden"');
  const { key } = await owner.send(`/api/chat/agents/${agent.id}/key`, { method: 'POST' });
  const whole = 'Wait 🌱 '.repeat(40) + 'Then sow.';
  await request.post('/api/chat/activity', {
    data: { sessionKey, eventId: 'e2', role: 'assistant', ts, preview: [...whole].slice(0, 200).join('') },
    headers: { Authorization: `Bearer ${key}` },
  });
  const reply = page.getByRole('article', { name: 'Reply' });
  await expect(reply).toContainText('A preview');

  await write(folder, sessionKey, question + line('e2', 'assistant', whole));
  await owner.send('/api/chat/sync', { method: 'POST' });
  await expect(reply).toContainText('Then sow.');
  await expect(reply).not.toContainText('A preview');
});
