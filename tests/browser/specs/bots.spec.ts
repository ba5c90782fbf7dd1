import { expectAccessible } from '../support/accessibility';
import { expectReply, prompts, say } from '../support/chat';
import { expect, test as base } from '../support/fixtures';
import { chooseFromRowMenu, clickSave } from '../support/settings';
import { StandInTelegram, TELEGRAM_TOKEN } from '../support/telegram';

const test = base.extend<{ telegram: StandInTelegram }>({
  telegram: async ({ server }, use) => {
    const telegram = new StandInTelegram();
    await telegram.start();
    // The stand-in passes nothing on, so a bot that lost its API URL cannot reach a real service.
    server.env.HTTPS_PROXY = telegram.url;
    server.env.NO_PROXY = '127.0.0.1';
    await server.restart();
    await use(telegram);
    await telegram.stop();
  },
});

test('an admin sets a bot up, sees its faults, and allows people', async ({ page, telegram, visit }) => {
  await visit('/admin/bots');
  const section = page.getByRole('region', { name: 'Telegram' });
  await page.getByRole('button', { name: 'Set up Telegram' }).click();
  await page.getByText('Advanced').click();
  await page.getByLabel('API URL').fill(telegram.url);
  await page.getByLabel('Bot token').fill('keep_bot');
  await clickSave(page);
  await expect(page.getByLabel('Bot token')).toHaveAccessibleDescription(/copy it whole from BotFather/);
  await expectAccessible(page);

  await page.getByLabel('Bot token').fill('7000:revoked');
  await clickSave(page);
  await expect(section.getByRole('alert')).toContainText('the token was not accepted');
  await page.getByRole('button', { name: 'Edit the Telegram bot' }).click();
  await page.getByLabel('Bot token').fill(TELEGRAM_TOKEN);
  await clickSave(page);
  await expect(section.getByRole('status')).toHaveText('Connected @keep_bot');

  telegram.say(101, '<b>Ann</b>', 'Hello');
  await page.getByRole('button', { name: 'Add a Telegram user' }).click();
  await page.getByLabel('ID', { exact: true }).fill('@bob');
  await clickSave(page);
  await expect(page.getByLabel('ID', { exact: true })).toHaveAccessibleDescription(/This is not an ID/);
  await page.getByLabel('ID', { exact: true }).fill(' 102 ');
  await clickSave(page);
  await page.getByRole('button', { name: 'Allow <b>Ann</b>' }).click();
  await expect(section.getByText('Allowed', { exact: true })).toHaveCount(2);
  await expectAccessible(page);
  telegram.say(101, 'Ann', 'Hello again');
  await expect.poll(() => telegram.sent.at(-1)).toContain('Hello again');

  await chooseFromRowMenu(page, 'the Telegram bot', 'Pause');
  await expect(section.getByRole('status')).toHaveText('Paused');
});

test('the Slack steps carry the manifest', async ({ page, visit }) => {
  await visit('/admin/bots');
  await page.getByRole('button', { name: 'Set up Slack' }).click();
  await page.getByText('Show the manifest').click();
  const manifest = JSON.parse(await page.getByLabel('Manifest').inputValue());
  const link = await page.getByRole('link', { name: 'Create a Slack app' }).getAttribute('href');
  expect(JSON.parse(new URL(link!).searchParams.get('manifest_json')!)).toEqual(manifest);
  expect(manifest.settings.socket_mode_enabled).toBe(true);
  await expectAccessible(page);
});

test('a member links their account, and goes on with their chat in either place', async ({
  page,
  owner,
  server,
  telegram,
  visit,
}) => {
  await owner.collection('bot_people').create({ service: 'telegram', externalId: '101', allowed: true });
  await owner.collection('bots').create({ service: 'telegram', token: TELEGRAM_TOKEN, url: telegram.url });
  telegram.say(101, 'Grace', 'Where do herons nest?');
  await expect.poll(() => telegram.sent).not.toEqual([]);

  await visit('/settings/account', { user: await server.addUser('Grace') });
  await page.getByRole('button', { name: 'Link Telegram', exact: true }).click();
  const command = await page.getByRole('dialog').getByText('/link').innerText();
  await expect(page.getByRole('link', { name: 'Open Telegram' })).toHaveAttribute(
    'href',
    command.replace('/link ', 'https://t.me/keep_bot?start='),
  );
  await expectAccessible(page);
  telegram.say(101, 'Grace', command);
  await expect(page.getByText('Linked as Grace')).toBeVisible();
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.getByRole('link', { name: 'Where do herons nest?' }).click();
  await expect(page.getByText('This chat began in Telegram.')).toBeVisible();
  await say(page, 'And egrets?');
  await expectReply(page, 'You said: And egrets?');
  telegram.say(101, 'Grace', 'And storks?');
  await expectReply(page, 'You said: And storks?');
  await expect(prompts(page)).toHaveText(['Where do herons nest?', 'And egrets?', 'And storks?']);
  await expect.poll(() => telegram.sent).toContain('You said: And storks?');
  expect(telegram.sent).not.toContain('You said: And egrets?');

  await page.goBack();
  await page.getByRole('button', { name: 'Unlink Telegram' }).click();
  await expect(page.getByText('Not linked')).toBeVisible();
});

test('a bot whose agent is deleted says so, and is given another', async ({
  page,
  owner,
  telegram,
  visit,
}) => {
  const agent = await owner.collection('agents').create({ provider: 'settings0000000', model: 'terse' });
  const bots = owner.collection('bots');
  const { id } = await bots.create({
    service: 'telegram',
    token: TELEGRAM_TOKEN,
    url: telegram.url,
    agent: agent.id,
  });
  await visit('/admin/bots');
  await owner.collection('agents').delete(agent.id);
  const warning = page.getByText('Its agent was deleted');
  await expect(warning).toBeVisible();

  await page.getByRole('button', { name: 'Edit the Telegram bot' }).click();
  await page.getByLabel('Agent for new chats').selectOption('The default agent');
  await clickSave(page);
  await expect(warning).toBeHidden();
  expect(await bots.getOne(id)).toMatchObject({ agent: '', agentDeleted: false });
});
