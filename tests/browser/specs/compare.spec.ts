import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { addAgent, button, expectReply, prompts, replies, say, seedChat, toast } from '../support/chat';
import { expect, test } from '../support/fixtures';

const comparison = (page: Page) => page.getByRole('dialog', { name: 'Compare versions' });
const version = (page: Page, name: string) =>
  comparison(page).getByRole('region', { name: `Version ${name}` });

test('another agent answers beside the first, and the chat goes on with the one chosen', async ({
  page,
  model,
  owner,
  visit,
  otherDevice,
}) => {
  await addAgent(owner, 'Critic');
  model.script('Which tea?', 'Green tea.');
  const chat = `/c/${await seedChat(owner, {}, 'Which tea?', 'Thanks')}`;
  const second = model.script('Which tea?', 'Black tea, with milk.', { gated: true });
  await visit(chat);
  await button(replies(page).first(), 'Ask another agent').press('Enter');
  await expect(page.getByRole('menuitem')).toHaveText(['Critic']);
  await page.keyboard.press('Enter');

  second.release('Black tea,');
  await expect(version(page, '1 of 2').locator('[data-text]')).toHaveText('Green tea.');
  await expect(version(page, '2 of 2').locator('[data-text]')).toHaveText('Black tea,');
  await expect(version(page, '2 of 2').getByRole('heading')).toHaveText('Critic');
  await expect(version(page, '1 of 2')).toContainText('The later messages stay with this version.');
  expect(second.requests.map((request) => request.model)).toEqual(['Critic']);
  await expectAccessible(page);

  // The first version brings back its later messages and its agent, while the second is still being written.
  await button(version(page, '1 of 2'), 'Go on with this one').press('Enter');
  await expect(comparison(page)).toBeHidden();
  await expect(prompts(page)).toHaveText(['Which tea?', 'Thanks']);
  await expect(button(page, 'Compare versions')).toBeFocused();
  await say(page, 'And cake?');
  await expectReply(page, 'You said: And cake?');
  expect(model.requests.at(-1)?.model).toBe('stand-in');

  const phone = await otherDevice(chat);
  await phone.setViewportSize({ width: 390, height: 780 });
  await button(phone, 'Compare versions').click();
  await expect(version(phone, '2 of 2').locator('[data-text]')).toHaveText('Black tea,');
  await expect(version(phone, '1 of 2')).toBeHidden();
  second.finish();
  await expect(version(phone, '2 of 2').locator('[data-text]')).toHaveText('Black tea, with milk.');
  await expect(button(comparison(phone), 'Stop')).toBeHidden();
  await button(phone, '1 · stand-in').click();
  await expect(version(phone, '1 of 2')).toBeVisible();
  await button(phone, '2 · Critic').click();

  await phone.context().setOffline(true);
  await button(phone, 'Go on with this one').click();
  await expect(toast(phone, 'The server cannot be reached.')).toBeVisible();
  await phone.context().setOffline(false);
  await button(phone, 'Go on with this one').click();
  await expectReply(page, 'Black tea, with milk.');
  await expect(button(page, 'Agent: Critic')).toBeVisible();
});
