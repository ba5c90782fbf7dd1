import { text } from 'node:stream/consumers';
import { expectAccessible } from '../support/accessibility';
import { button, expectReply, say, toast, unsent } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { chooseFromRowMenu, clickSave, fillDialog, rowsOf, saveDialog } from '../support/settings';

test('an admin keeps a priced agent for a group, and its member meets a budget', async ({
  page,
  server,
  visit,
  otherDevice,
}) => {
  const [ann] = await Promise.all([server.addUser('Ann'), server.addUser('Bob')]);
  const dialog = page.getByRole('dialog');
  const goTo = (name: string) => page.getByRole('link', { name, exact: true }).click();

  await visit('/admin/groups');
  await button(page, 'Add group').click();
  await saveDialog(page, { Name: 'Research' });

  await goTo('Models');
  await page.getByRole('region', { name: 'Agents' }).getByRole('button', { name: /^Edit/ }).click();
  await dialog.getByLabel('Who may use it').selectOption('groups');
  // A reply of the stand-in has 10 tokens of input, and so costs 1.
  await fillDialog(page, { Input: '100000' });
  await clickSave(page);
  await expect(dialog.getByRole('alert')).toHaveText('Choose at least one group.');
  await dialog.getByLabel('Research').check();
  await expectAccessible(page);
  await saveDialog(page);
  await expect(rowsOf(page, 'Agents')).toContainText('Only for Research');

  const anns = await otherDevice('/', { user: ann });
  await expect(anns.getByText('No agent is open to you yet.')).toBeVisible();
  await goTo('Groups');
  await button(page, 'Edit Research').click();
  await dialog.getByLabel('Ann').check();
  await saveDialog(page);
  await expect(rowsOf(page, 'Groups')).toContainText('1 member · May use');
  await chooseFromRowMenu(page, 'Research', 'Delete');
  await button(dialog, 'Delete').click();
  await expect(toast(page, 'everyone could use')).toBeVisible();
  await expect(anns.getByText('No agent is open to you yet.')).toBeHidden();

  await goTo('Budgets');
  await button(page, 'Add budget').click();
  await dialog.getByLabel('Whom it is for').selectOption('A group');
  await dialog.getByLabel('Group', { exact: true }).selectOption('Research');
  await saveDialog(page, { Limit: '1.2' });

  await say(anns, 'One');
  await expect(anns.getByRole('status').filter({ hasText: '83% of your budget is used.' })).toBeVisible();
  await say(anns, 'Two');
  await expect(anns.getByRole('status').filter({ hasText: 'Your budget is used up.' })).toBeVisible();
  await say(anns, 'Three');
  await expect(unsent(anns)).toContainText('Not sent. Your monthly budget is used up. It resets at');
  await anns.reload();
  await expect(unsent(anns)).toContainText('Three');

  await expect(rowsOf(page, 'Budgets')).toContainText('Ann has used the most: 166%');
  await button(page, 'Edit Group: Research').click();
  await saveDialog(page, { Limit: '10' });
  await expect(anns.getByRole('link', { name: 'See your usage' })).toBeHidden();
  await button(anns, 'Try again').click();
  await expectReply(anns, 'You said: Three');

  await anns.goto(`${server.url}/settings/usage`);
  await expect(rowsOf(anns, 'Your budgets')).toContainText('30% used');
  await expect(anns.getByRole('definition').first()).toHaveText('3.00');

  await goTo('Usage');
  const byPerson = page.getByRole('region', { name: 'By person' });
  await expect(byPerson.getByRole('listitem')).toHaveText(/Ann\s+30 in, \d+ out\s+3\.00/);
  await expectAccessible(page);
  const download = page.waitForEvent('download');
  await button(byPerson, 'CSV').click();
  expect(await text(await (await download).createReadStream())).toMatch(/,Ann,3,0,30,0,\d+,3\r\n/);
  await button(byPerson, 'Ann').click();
  await expect(button(page, 'Only Ann')).toBeVisible();
});
