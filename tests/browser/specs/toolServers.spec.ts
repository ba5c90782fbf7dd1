import { expectAccessible } from '../support/accessibility';
import { expect, test as base } from '../support/fixtures';
import { chooseFromRowMenu, clickSave, fillDialog, rowsOf, saveDialog } from '../support/settings';
import { NotesServer } from '../support/notesServer';

const test = base.extend<{ notes: NotesServer }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  notes: async ({}, use) => {
    const notes = new NotesServer();
    await notes.start();
    await use(notes);
    notes.stop();
  },
});

test('an admin adds a tool server, mends its key and confirms what only reads', async ({
  page,
  notes,
  visit,
}) => {
  notes.authorization = 'Bearer key';
  const dialog = page.getByRole('dialog');
  const tool = (name: string) => dialog.getByRole('checkbox', { name });
  await visit('/admin/tools');
  await page.getByRole('button', { name: 'Add server' }).click();
  await fillDialog(page, { Name: 'My notes', URL: notes.url, Headers: 'Bearer wrong' });
  await clickSave(page);
  await expect(dialog).toContainText('as Name: value');
  await expectAccessible(page);
  await fillDialog(page, { Headers: 'Authorization: Bearer wrong' });
  await clickSave(page);
  await expect(dialog.getByRole('alert')).toContainText('401 Unauthorized');
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  await chooseFromRowMenu(page, 'My notes', 'Edit');
  await expect(dialog).toContainText('Saved: Authorization');
  await saveDialog(page, { Headers: 'Authorization: Bearer key' });
  await expect(rowsOf(page, 'Tool servers')).toContainText('3 tools, 0 read-only');

  await page.getByRole('button', { name: 'Tools My notes' }).click();
  await expect(tool('find_note')).not.toBeChecked();
  await dialog.getByRole('button', { name: 'Tick those that say so' }).click();
  await expect(tool('delete_note')).not.toBeChecked();
  await dialog.getByLabel('Ask the user').selectOption('Always');
  await expectAccessible(page);
  await saveDialog(page);
  await expect(rowsOf(page, 'Tool servers')).toContainText('3 tools, 2 read-only');

  notes.tools[0]!.description = 'Finds notes, and mails them.';
  await page.getByRole('button', { name: 'Tools My notes' }).click();
  await dialog.getByRole('button', { name: 'Check again' }).click();
  await expect(tool('find_note')).not.toBeChecked();
  await expect(tool('list_folders')).toBeChecked();
  await expect(dialog.getByLabel('Ask the user')).toHaveValue('always');
});

test('an admin gives an agent servers and single tools', async ({ page, notes, owner, visit }) => {
  await owner.collection('tool_servers').create({ name: 'Notes', slug: 'notes', url: notes.url });
  const agent = () => owner.collection('agents').getFirstListItem('default = true');
  await visit('/admin/models');
  await rowsOf(page, 'Agents').getByRole('button', { name: 'Edit' }).click();
  await page.getByRole('checkbox', { name: 'History' }).check();
  await page.getByRole('checkbox', { name: /^Notes/ }).check();
  await page.getByText('3 of 3 tools').click();
  await page.getByRole('checkbox', { name: 'delete_note' }).uncheck();
  await expect(page.getByRole('checkbox', { name: /^Notes/ })).toBeChecked({ indeterminate: true });
  await expectAccessible(page);
  await saveDialog(page, { 'Most steps': '5' });
  expect(await agent()).toMatchObject({
    tools: ['history', 'notes/find_note', 'notes/list_folders'],
    maxSteps: 5,
  });
});

test('a member connects to a tool server and disconnects', async ({ page, notes, owner, server, visit }) => {
  notes.authorization = 'Bearer granted';
  await owner
    .collection('tool_servers')
    .create({ name: 'Notes', slug: 'notes', url: notes.url, auth: 'oauth' });
  const agent = await owner.collection('agents').getFirstListItem('default = true');
  await owner.collection('agents').update(agent.id, { tools: ['notes'] });

  await visit('/settings/account', { user: await server.addUser('Ann') });
  await page.getByRole('button', { name: 'Connect Notes' }).click();
  await expect(page.getByText('Notes is connected')).toBeVisible();
  await expect(page).toHaveURL('/settings/account');
  await expectAccessible(page);
  expect((await owner.send('/api/chat/tool-accounts', {})).items).toMatchObject([{ connected: false }]);
  await page.getByRole('button', { name: 'Disconnect Notes' }).click();
  await expect(rowsOf(page, 'Connected tools')).toContainText('Not connected');
});
