import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import {
  button,
  chatId,
  expectReply,
  lastReply,
  openQuickChats,
  replyTexts,
  say,
  sidebar,
  toast,
} from '../support/chat';
import { expect } from '../support/fixtures';
import type { Call } from '../support/model';
import { freeAddress } from '../support/network';
import { PNG_BASE64 } from '../support/samples';
import { test, textResult } from '../support/toolServer';

const READ: Call = ['files__read', { path: 'plan.md' }];
const WRITE: Call = ['files__write', { path: 'plan.md', content: 'Buy oats\nCall <b>Mia</b>' }];

const calls = (page: Page) => lastReply(page).locator('[data-call]');
const question = (page: Page) => page.getByRole('form', { name: /Allow write/ });
const waitingMark = (page: Page) => sidebar(page).getByRole('img', { name: 'Waiting for approval' });
/** The reply's texts and calls, in the order in which they stand. */
const outline = (page: Page) => lastReply(page).locator('[data-text], [data-call] summary');

test('calls stand in their places, live and after a reload, and show results as text', async ({
  page,
  visit,
  model,
  tools,
  faultyProxy: proxy,
}) => {
  let letAnswer = () => {};
  const answered = new Promise<void>((resolve) => (letAnswer = resolve));
  const markup = '**Oats** <img src=x onerror=alert(1)>';
  const picture = { type: 'image', mimeType: 'image/png', data: PNG_BASE64 };
  tools.answer = () => answered.then(() => ({ content: [...textResult(markup).content, picture] }));
  const last = model
    .script('Go', 'I will look 👀.', { calls: [READ] })
    .followWith('One more.', { calls: [['made_up', {}]] })
    .followWith('That is all.', { gated: true });
  await visit('/', { origin: proxy.url });
  await say(page, 'Go');
  await expect(outline(page)).toHaveText(['I will look 👀.', /read · files\s*Running/]);

  proxy.cut();
  letAnswer();
  last.release('That is');
  const soFar = ['I will look 👀.', 'read · files', 'One more.', /made_up\s*Failed/];
  await expect(outline(page)).toHaveText([...soFar, 'That is']);
  await page.reload();
  await expect(outline(page)).toHaveText([...soFar, 'That is']);
  await expect(page.getByText('plan.md')).toBeHidden();

  await calls(page).first().locator('summary').click();
  last.finish();
  await expectReply(page, 'That is all.');
  await expect(calls(page).first()).toContainText('plan.md');
  await expect(calls(page).first()).toContainText(markup);
  await expect(calls(page).first().locator('img')).toHaveJSProperty('naturalWidth', 8);
  await expectAccessible(page);
  expect(tools.calls).toHaveLength(1);
});

test('a pending call outlasts a restart, and is allowed once from another device', async ({
  page,
  visit,
  otherDevice,
  server,
  model,
  tools,
}) => {
  model.script('Go', 'I will save it.', { calls: [WRITE] }).followWith('Saved.');
  await visit();
  await say(page, 'Go');
  await expect(question(page)).toContainText('Call <b>Mia</b>');
  await expect(waitingMark(page)).toBeVisible();
  await expect(lastReply(page)).toHaveAttribute('aria-busy', 'false');
  await expect(sidebar(page).getByRole('img', { name: 'Replying' })).toBeHidden();
  await expectAccessible(page);

  await server.restart();
  const phone = await otherDevice();
  await expect(waitingMark(phone)).toBeVisible();
  await sidebar(phone).getByRole('link', { name: 'Go', exact: true }).click();
  expect(tools.calls).toEqual([]);
  await button(phone, 'Allow').dblclick();

  await expectReply(page, 'Saved.');
  await expect(waitingMark(page)).toBeHidden();
  expect(tools.calls).toEqual([{ name: 'write', arguments: WRITE[1] }]);
});

test('a question shows long numbers and hidden characters as they are sent', async ({
  page,
  visit,
  model,
  tools,
}) => {
  const exact = '{"account":9007199254740993,"note":"a\ufe01\u200d\u200d"}';
  model.script('Go', '', { calls: [['files__write', exact]] }).followWith('Saved.');
  await visit();
  await say(page, 'Go');
  await expect(question(page)).toContainText('9007199254740993');
  await expect(question(page)).toContainText('a\\u{fe01}\\u{200d}\\u{200d}');
  expect(tools.calls).toEqual([]);
});

test('Deny tells the model why, and Allow in this chat asks no more', async ({
  page,
  visit,
  model,
  tools,
}) => {
  const afterDenial = model.script('Go', '', { calls: [WRITE] }).followWith('Again.', { calls: [WRITE] });
  afterDenial.followWith('Once more.', { calls: [WRITE] }).followWith('Saved twice.');
  await visit();
  await say(page, 'Go');
  await button(page, 'Deny').press('Enter');
  await page.keyboard.type('Not that file');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(calls(page).first().locator('summary')).toBeFocused();
  await expect(calls(page).first()).toContainText('Denied');

  await button(page, 'Allow in this chat').click();
  await expectReply(page, 'Saved twice.');
  expect(JSON.stringify(afterDenial.requests)).toContain('Not that file');
  expect(tools.calls).toHaveLength(2);
});

test('an answer that is offline or late changes nothing, and says so', async ({
  page,
  visit,
  model,
  owner,
  tools,
  faultyProxy: proxy,
}) => {
  model.script('Go', '', { calls: [WRITE] }).followWith('As you wish.');
  await visit('/', { origin: proxy.url });
  await say(page, 'Go');
  await expect(question(page)).toBeVisible();

  // The tab hears nothing from here on, but for the answers to its own decisions.
  await page.route(/\/api\/(?!chat\/tool-calls)/, (route) => route.abort());
  proxy.refusing = true;
  proxy.cut();
  await button(page, 'Allow').click();
  await expect(question(page).getByRole('alert')).toContainText('cannot be reached');

  const id = await calls(page).getAttribute('data-call');
  await owner.send(`/api/chat/tool-calls/${id}/decision`, { method: 'POST', body: { approve: false } });
  proxy.refusing = false;
  await button(page, 'Allow').press('Enter');
  await expect(toast(page, 'denied')).toBeVisible();
  await page.unrouteAll();
  await expectReply(page, 'As you wish.');
  expect(tools.calls).toEqual([]);
});

test('a call that a crash cut off says that it may have run', async ({
  page,
  visit,
  server,
  model,
  tools,
}) => {
  tools.answer = () => new Promise(() => {});
  model.script('Go', 'Saving.', { calls: [WRITE] }).followWith('I cannot tell.');
  await visit();
  await say(page, 'Go');
  await button(page, 'Allow').click();
  await expect.poll(() => tools.calls).toHaveLength(1);
  await server.restart();

  await expectReply(page, 'I cannot tell.');
  await expect(calls(page)).toContainText('Outcome unknown');
  await expect(calls(page).getByRole('note')).toContainText('may or may not');
  await expectAccessible(page);
  expect(tools.calls).toHaveLength(1);
});

test('a quick chat that waits is marked, and can be stopped', async ({ page, visit, model, tools }) => {
  model.script('Go', 'Saving.', { calls: [WRITE] });
  await visit();
  const quick = await openQuickChats(page);
  await say(quick, 'Go');
  await expect(page.getByRole('tab')).toContainText('waiting for approval');
  await expect(waitingMark(page)).toBeVisible();
  await expectAccessible(page);

  await button(quick, 'Stop').click();
  await expectReply(quick, 'Saving.', 'cancelled');
  await expect(calls(page)).toContainText('Denied');
  await expect(waitingMark(page)).toBeHidden();
  expect(tools.calls).toEqual([]);
});

test('an admin reads a member’s calls, and cannot answer them', async ({
  page,
  visit,
  otherDevice,
  server,
  model,
  tools,
}) => {
  model.script('Go', 'Saving.', { calls: [WRITE] }).followWith('Saved.');
  const mia = await otherDevice('/', { user: await server.addUser('Mia') });
  await say(mia, 'Go');
  await expect(question(mia)).toBeVisible();

  await visit(`/chats/${chatId(mia)}`);
  await calls(page).getByText('Waiting for approval').click();
  await expect(calls(page)).toContainText('plan.md');
  await expect(button(page, 'Allow')).toBeHidden();
  await expectAccessible(page);

  await button(mia, 'Allow').click();
  await expect(calls(page)).toContainText('The result of write');
  expect(tools.calls).toHaveLength(1);
});

test('tools are switched off before the first message, and on again offline', async ({
  page,
  context,
  visit,
  model,
}) => {
  const toolsSwitch = page.getByRole('switch', { name: 'Tools' });
  await visit();
  await toolsSwitch.uncheck();
  await page.reload();
  await expect(toolsSwitch).not.toBeChecked();
  await expectAccessible(page);
  await say(page, 'One');
  await expectReply(page, 'You said: One');

  await context.setOffline(true);
  await toolsSwitch.check();
  await say(page, 'Two');
  await context.setOffline(false);
  await expectReply(page, 'You said: Two');
  expect(model.requests.map((request) => request.tools?.length ?? 0)).toEqual([0, 2]);

  await sidebar(page).getByRole('link', { name: 'New chat' }).click();
  await expect(toolsSwitch).toBeChecked();
});

test('a reply that runs out of steps is continued, and a server that is down is named', async ({
  page,
  visit,
  model,
  owner,
  tools,
}) => {
  await owner.collection('tool_servers').create({ slug: 'diary', name: 'diary', url: await freeAddress() });
  const agents = owner.collection('agents');
  await agents.update((await agents.getFirstListItem('default = true')).id, {
    maxSteps: 1,
    tools: ['files', 'diary'],
  });
  model.script('Go', 'Looking.', { calls: [READ] }).followWith('Found it.');
  await visit();
  await say(page, 'Go');
  await expect(lastReply(page)).toContainText('Out of steps');
  await expect(lastReply(page).getByRole('note')).toContainText('diary');
  await expectAccessible(page);

  await button(page, 'Continue').click();
  await expect(replyTexts(page)).toHaveText(['Looking.', 'Found it.']);
  await expect(calls(page)).toHaveCount(1);
  expect(tools.calls).toHaveLength(1);
});

test('a model that takes no tools answers without them, and the reply says so', async ({
  page,
  visit,
  model,
}) => {
  model.takesTools = false;
  await visit();
  await say(page, 'Go');
  await expectReply(page, 'You said: Go');
  await expect(lastReply(page).getByRole('note')).toHaveText(
    'This model takes no tools, so it answered without them.',
  );
});
