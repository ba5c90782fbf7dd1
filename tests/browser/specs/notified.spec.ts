import type { BrowserContext, Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, expectReply, lastReplyText, say, seedChat, sidebar } from '../support/chat';
import { expect } from '../support/fixtures';
import { onLan } from '../support/network';
import { test } from '../support/toolServer';

const optIn = (page: Page) => page.getByRole('checkbox', { name: /^Notify me/ });
const icon = (page: Page) => page.locator('link[rel=icon]');

/** To a browser without windows, every tab is in view. */
function setHidden(page: Page, hidden: boolean): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
}

/** Nor does it show notifications. This grants the permission, and gives the list of those that are raised. */
async function recordNotifications(context: BrowserContext) {
  const raised: { title: string; body: string; data: string }[] = [];
  await context.exposeFunction('record', (notification: (typeof raised)[number]) =>
    raised.push(notification),
  );
  await context.addInitScript(() => {
    if (!isSecureContext) return;
    Object.defineProperty(Notification, 'permission', { value: 'granted' });
    Notification.requestPermission = async () => 'granted';
    ServiceWorkerRegistration.prototype.showNotification = (title, { body, data } = {}) =>
      Reflect.get(window, 'record')({ title, body, data });
  });
  return raised;
}

test('hidden tabs are marked, and raise one notification that leads to the chat', async ({
  page,
  context,
  model,
  owner,
  visit,
}) => {
  const raised = await recordNotifications(context);
  const chat = `/c/${await seedChat(owner, { title: 'Plans' }, 'Hello')}`;
  await visit('/settings/account');
  await expect(optIn(page)).not.toBeChecked();
  await optIn(page).check();
  await expectAccessible(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  const first = model.script('Save it', 'I will.', { gated: true, calls: [['files__write', {}]] });
  const last = first.followWith('Saved it.', { gated: true });
  await page.goto(chat);
  const other = await context.newPage();
  await other.goto(chat);
  await say(page, 'Save it');
  first.release('I');
  for (const tab of [page, other]) {
    await expect(lastReplyText(tab)).toHaveText('I');
    await setHidden(tab, true);
  }
  first.finish();
  for (const tab of [page, other]) await expect(tab).toHaveTitle('✋ Plans · Chatkeep');
  await expect(icon(page)).toHaveAttribute('href', '/logo-marked.svg');
  await expect
    .poll(() => raised)
    .toEqual([{ title: 'Plans', body: 'A tool call needs approval', data: chat }]);

  // Seeing it in one tab takes the mark off all.
  await setHidden(page, false);
  for (const tab of [page, other]) await expect(tab).toHaveTitle('Plans · Chatkeep');
  await expect(icon(other)).toHaveAttribute('href', '/logo.svg');
  await other.close();

  // The tab goes on watching a reply whose chat it has left.
  await button(page, 'Allow').click();
  last.release('Saved');
  await expect(lastReplyText(page)).toHaveText('Saved');
  await sidebar(page).getByRole('link', { name: 'Library' }).click();
  await expect(page).toHaveTitle('Library · Chatkeep');
  await setHidden(page, true);
  last.finish();
  await expect(page).toHaveTitle('● Library · Chatkeep');
  await expect
    .poll(() => raised.map(({ body }) => body))
    .toEqual(['A tool call needs approval', 'The reply is ready']);

  await context.serviceWorkers()[0].evaluate((data) => {
    const click = {
      notification: { data, close() {} },
      waitUntil: (done: Promise<void>) => done.catch(() => {}),
    };
    dispatchEvent(Object.assign(new Event('notificationclick'), click));
  }, raised[1].data);
  await expect(page).toHaveURL(chat);
  await setHidden(page, false);
  await expectReply(page, 'Saved it.');
  await expect(page).toHaveTitle('Plans · Chatkeep');
});

test('a hidden tab drops its mark when the chat is deleted elsewhere', async ({
  page,
  model,
  owner,
  visit,
}) => {
  const chat = await seedChat(owner, { title: 'Plans' }, 'Hello');
  const reply = model.script('Save it', 'I will.', { gated: true, calls: [['files__write', {}]] });
  await visit(`/c/${chat}`);
  await say(page, 'Save it');
  reply.release('I');
  await expect(lastReplyText(page)).toHaveText('I');
  await setHidden(page, true);
  reply.finish();
  await expect(icon(page)).toHaveAttribute('href', '/logo-marked.svg');

  await owner.collection('sessions').delete(chat);
  await expect(icon(page)).toHaveAttribute('href', '/logo.svg');
});

test('on plain HTTP the setting says why it is off, and a tab is still marked', async ({
  page,
  model,
  server,
  visit,
}) => {
  await visit('/settings/account', { origin: onLan(server.url) });
  await expect(optIn(page)).toBeDisabled();
  await expect(optIn(page)).toHaveAccessibleDescription(/only over HTTPS/);

  await page.goto(onLan(server.url));
  await say(page, 'Hello');
  await expectReply(page, 'You said: Hello');
  // The tab is hidden before its message has left, and the reply ends before the tab has shown it.
  model.script('Again', 'No.', { status: 400 });
  await page.route('**/messages/records', async (route) => {
    await setHidden(page, true);
    await route.continue();
  });
  await say(page, 'Again');
  await expect(page).toHaveTitle('● Hello · Chatkeep');
});
