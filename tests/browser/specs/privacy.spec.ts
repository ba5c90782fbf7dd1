import { expectAccessible } from '../support/accessibility';
import { expect, test } from '../support/fixtures';

test('a member is told that admins read chats, and the audit log shows who did', async ({
  page,
  visit,
  server,
  owner,
  otherDevice,
}) => {
  const ann = await server.addUser('Ann');
  await ann.collection('messages').create({ content: 'About my salary' });
  await owner.collection('groups').create({ name: '<b>Sales</b>', members: [ann.authStore.record!.id] });

  const annsPage = await otherDevice('/', { user: ann });
  await annsPage.getByRole('link', { name: 'Admins can read your chats.' }).click();
  await expect(annsPage.getByRole('region', { name: 'Privacy' })).toContainText('kept until you delete them');

  await visit('/chats');
  await page.getByRole('link', { name: 'About my salary' }).click();
  await expect(page.getByRole('heading', { name: 'About my salary' })).toBeVisible();
  await page.getByRole('link', { name: 'Audit log' }).click();
  const entries = page.getByRole('list', { name: 'Entries' }).getByRole('listitem');
  await expect(entries.filter({ hasText: 'Read a chat' })).toHaveText(/owner@example.com.*ann@example.com/s);
  await expect(entries.filter({ hasText: 'Added a group' })).toContainText('<b>Sales</b>');
  await expect(page.getByRole('main')).not.toContainText('salary');
  await expectAccessible(page);

  await page.getByRole('combobox', { name: 'Person' }).selectOption('Ann');
  await page.getByRole('combobox', { name: 'Kind' }).selectOption('Only reads');
  await expect(entries).toHaveCount(1);
  await page.reload();
  await expect(page.getByRole('combobox', { name: 'Kind' })).toHaveValue('reads');
  await entries.getByRole('link', { name: 'Read a chat' }).click();
  await expect(page.getByRole('heading', { name: 'About my salary' })).toBeVisible();
});

test.describe('with private chats and retention', () => {
  test.use({ settings: { CHATKEEP_ADMINS_READ_CHATS: 'false', CHATKEEP_RETENTION: '2160h' } });

  test('a member sees both, and the owner is told what is missing', async ({
    page,
    visit,
    server,
    otherDevice,
  }) => {
    const ann = await server.addUser('Ann');
    const { session } = await ann.collection('messages').create({ content: 'About my salary' });

    await visit('/', { user: ann });
    await page.getByRole('link', { name: 'Admins cannot read your chats.' }).click();
    await expect(page.getByRole('region', { name: 'Privacy' })).toContainText('90 days');
    await page.goto(`/c/${session}`);
    const deadline = await page.getByText('Will be deleted on').getAttribute('datetime');
    expect((Date.parse(deadline!) - Date.now()) / 86_400_000).toBeCloseTo(90, 1);
    await page.goto('/history');
    await expect(page.getByRole('list', { name: 'Chats' }).last()).toContainText('expires in 90 days');

    const ownersPage = await otherDevice('/chats');
    await expect(ownersPage.getByText('Members’ chats are private on this server.')).toBeVisible();
    await expect(ownersPage.getByText('No chats yet').last()).toBeVisible();
    await expect(ownersPage.getByRole('combobox', { name: 'Person' })).toBeHidden();
    await ownersPage.goto(`${server.url}/chats/${session}`);
    await expect(ownersPage.getByText('it is not yours to read')).toBeVisible();
  });
});
