import { expectAccessible } from '../support/accessibility';
import { addAgent, button, choose, composer } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { chooseFromRowMenu } from '../support/settings';

test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

test('a member makes an agent, gives it a document, and moves it when its base goes', async ({
  page,
  server,
  owner,
  model,
  visit,
}) => {
  const base = await addAgent(owner, 'Librarian', {
    instructions: 'Be brief.',
    tools: ['history', 'documents'],
  });
  await visit('/', { user: await server.addUser('Ann') });
  await choose(page, /^Agent:/, 'Manage my agents');
  await button(page, 'Add agent').click();
  await page.getByLabel('Name').fill('Bird tutor');
  await page.getByLabel('Based on').selectOption('Librarian');
  await page.getByLabel('Instructions').fill('Teach {{user_name}} in {{language}}.');
  await page.getByRole('checkbox', { name: 'History' }).uncheck();
  await expectAccessible(page);
  await button(page, 'Save').click();

  await button(page, 'Add documents').click();
  await expect(page.getByText('The library is yours alone.')).toBeVisible();
  const file = { name: 'birds.txt', mimeType: 'text/plain', buffer: Buffer.from('Herons nest in colonies.') };
  await page.locator('input[type=file]').first().setInputFiles(file);
  await expect(page.getByRole('listitem').filter({ hasText: 'birds.txt' })).toHaveAttribute(
    'data-status',
    'ready',
  );

  await page.goBack();
  await chooseFromRowMenu(page, 'Bird tutor', 'Start a chat');
  await composer(page).fill('Where do herons nest?');
  await button(page, 'Send').click();
  await expect.poll(() => model.requests.length).toBe(1);
  const request = model.requests[0]!;
  expect(request.model).toBe('Librarian');
  expect(request.messages[0]!.content).toContain('Be brief.\n\nTeach Ann in English.');
  expect(JSON.stringify(request.messages)).toContain('Herons nest in colonies.');
  expect(JSON.stringify(request.tools).match(/\w+__\w+/g)).toEqual(['documents__search', 'documents__read']);

  await owner.collection('agents').delete(base);
  await choose(page, 'Choose an agent', 'Manage my agents');
  await expect(page.getByText('It cannot reply')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Edit Bird tutor').click();
  await page.getByLabel('Based on').selectOption('stand-in');
  await button(page, 'Save').click();
  await expect(page.getByText('Based on stand-in', { exact: true })).toBeVisible();
  await page.goBack();
  await expect(button(page, 'Agent: Bird tutor')).toBeVisible();
});
