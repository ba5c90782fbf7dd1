import { expectAccessible } from '../support/accessibility';
import { button, composer, expectReply, say } from '../support/chat';
import { expect, test } from '../support/fixtures';

test.use({ timezoneId: 'Asia/Tokyo' });

test('a prompt is saved, shared, and used by keyboard, offline too', async ({
  page,
  server,
  owner,
  visit,
  otherDevice,
}) => {
  const ann = await server.addUser('Ann');
  await owner.collection('groups').create({ name: 'Sales', members: [ann.authStore.record!.id] });
  await visit('/settings/prompts', { user: ann });

  const admin = await otherDevice('/settings/prompts');
  await button(admin, 'Add prompt').click();
  await admin.getByLabel('Command').fill('/Greet');
  await admin.getByLabel('Text').fill('Hello from {{user_name}}, in {{language}}');
  await admin.getByLabel('Who can use it').selectOption('Some groups');
  await button(admin, 'Save').click();
  await expect(admin.getByText('Choose at least one group.')).toBeVisible();
  await admin.getByLabel('Sales').check();
  await button(admin, 'Save').click();
  await expect(page.getByRole('region', { name: 'Shared with you' })).toContainText('/greet');

  await button(page, 'Add prompt').click();
  await page.getByLabel('Command').fill('translate');
  await page.getByLabel('Title').fill('Translate a text');
  await page.getByLabel('Text').fill('Into {{target}}: {{text}} ({{target}})');
  await expect(page.getByLabel('Who can use it')).toHaveCount(0);
  await page.context().setOffline(true);
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog').getByText('The server cannot be reached.')).toBeVisible();
  await expectAccessible(page);
  await page.context().setOffline(false);
  await button(page, 'Save').click();
  await expect(page.getByRole('region', { name: 'Prompts' })).toContainText('Translate a text');

  await page.getByRole('link', { name: 'New chat' }).click();
  await composer(page).press('/');
  await expect(page.getByRole('option')).toHaveText([/greet.*Shared/, /translate/]);
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('option', { selected: true })).toContainText('/translate');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('target')).toBeFocused();
  await page.keyboard.type('French\n{{date}} $&');
  await page.keyboard.press('Enter');
  await expect(composer(page)).toHaveValue('Into French: {{date}} $& (French)');
  await page.keyboard.press('Enter');
  await expectReply(page, 'You said: Into French: {{date}} $& (French)');

  await say(page, '/nothing');
  await expectReply(page, 'You said: /nothing');
  await composer(page).fill('/greet');
  await expect(page.getByRole('option')).toHaveCount(1);
  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  await expectReply(page, 'You said: /greet');

  await page.context().setOffline(true);
  await composer(page).fill('/gr');
  await expect(page.getByText('These are the prompts that this device last saw.')).toBeVisible();
  await page.keyboard.press('Tab');
  await expect(composer(page)).toHaveValue('Hello from Ann, in English');
  await expect(composer(page)).toBeFocused();
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test('a prompt is tapped, and the date is the browser’s', async ({ page, owner, visit }) => {
    await owner
      .collection('prompts')
      .create({ command: 'note', content: '{{date}} {{time}}: {{what happened}}' });
    await page.clock.setFixedTime('2020-03-31T20:05:00Z');
    await visit();
    await composer(page).fill('/');
    await page.getByRole('option', { name: '/note' }).tap();
    await page.getByLabel('what happened').fill('Rain');
    await expectAccessible(page);
    await button(page, 'Insert').tap();
    await expect(composer(page)).toHaveValue('2020-04-01 05:05: Rain');
    await expect
      .poll(async () => (await owner.collection('users').getOne(owner.authStore.record!.id)).timeZone)
      .toBe('Asia/Tokyo');
  });
});
