import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { expectAccessible } from '../support/accessibility';
import {
  addAgent,
  button,
  choose,
  composer,
  expectReply,
  numbered,
  openQuickChats,
  prompts,
  replies,
  rewrite,
  say,
  seedChat,
  sidebar,
  storedMessage,
  talk,
  toast,
  unsent,
} from '../support/chat';
import { expect, test } from '../support/fixtures';
import type { StandInModel } from '../support/model';

/** What the user had written, as the model was last told. */
const lastAsked = ({ requests }: StandInModel) =>
  requests
    .at(-1)
    ?.messages.filter(({ role }) => role === 'user')
    .map(({ content }) => content);

/** A chat whose current branch is Oslo. Gives the address of the older one, as a search hit has it. */
async function lisbonThenOslo(owner: PocketBase, ...later: string[]) {
  const id = await seedChat(owner, { title: 'Trip' }, 'Lisbon', ...later);
  await rewrite(owner, 'Lisbon', 'Oslo');
  return { id, hit: `/c/${id}?m=${(await storedMessage(owner, 'Lisbon')).id}` };
}

async function goOffline(page: Page) {
  await page.context().setOffline(true);
  await expect(page.getByText('Offline.')).toBeVisible();
}

test.describe('the branch in view', () => {
  test('takes a follow-up to a search hit', async ({ page, visit, owner, model }) => {
    const { id, hit } = await lisbonThenOslo(owner);
    await visit(hit);
    await expectReply(page, 'You said: Lisbon');
    await say(page, 'In May');
    await expectReply(page, 'You said: In May');
    await expect(prompts(page)).toHaveText(['Lisbon', 'In May']);
    expect(lastAsked(model)).toEqual(['Lisbon', 'In May']);
    await expect(page).toHaveURL(`/c/${id}`);
    await expect(button(page, 'Switch to it')).toHaveCount(0);
  });

  test('takes it at its end, which need not have loaded', async ({ page, visit, owner, model }) => {
    const turns = numbered('Turn ', 40);
    await visit((await lisbonThenOslo(owner, ...turns)).hit);
    await expect(button(page, 'Show newer messages')).toBeAttached();
    await say(page, 'In May');
    await expectReply(page, 'You said: In May');
    expect(lastAsked(model)).toEqual(['Lisbon', ...turns, 'In May']);
  });

  test('is a hit’s, though the chat has yet to load', async ({ page, visit, owner, model }) => {
    const { hit } = await lisbonThenOslo(owner, 'In May');
    await page.route('**/transcript*', (route) => route.abort());
    await visit(hit);
    await expect(page.getByText('This chat is not saved on this device')).toBeVisible();
    await say(page, 'By train');
    await expect(unsent(page)).toContainText('Waiting to send');
    await page.unrouteAll();
    await expectReply(page, 'You said: By train');
    expect(lastAsked(model)).toEqual(['Lisbon', 'In May', 'By train']);
  });

  test('is the one that the sidebar knew, in a chat that is opened offline', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    const { id } = await lisbonThenOslo(owner);
    await page.route('**/transcript*', (route) => route.abort());
    await visit();
    await sidebar(page).getByRole('link', { name: 'Trip' }).click();
    await goOffline(page);
    await say(page, 'By train');
    await expect(unsent(page)).toHaveCount(1);
    await owner.collection('sessions').update(id, { head: (await storedMessage(owner, 'Lisbon')).id });
    await page.unrouteAll();
    await page.context().setOffline(false);
    await expectReply(page, 'You said: By train');
    expect(lastAsked(model)).toEqual(['Oslo', 'By train']);
  });

  test('takes messages written offline while another device switches', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    const { id } = await lisbonThenOslo(owner);
    await visit(`/c/${id}`);
    await expectReply(page, 'You said: Oslo');
    await goOffline(page);
    for (const text of ['In May', 'A mistake', 'By train']) await say(page, text);
    await button(unsent(page).filter({ hasText: 'A mistake' }), 'Discard').click();
    await expect(unsent(page)).toHaveCount(2);
    await owner.collection('sessions').update(id, { head: (await storedMessage(owner, 'Lisbon')).id });
    await page.context().setOffline(false);
    await expectReply(page, 'You said: By train');
    expect(lastAsked(model)).toEqual(['Oslo', 'In May', 'By train']);
  });

  test('is the start of a quick chat that was empty when last seen', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    const id = await seedChat(owner, { quick: true });
    await visit();
    const overlay = await openQuickChats(page);
    await expect(overlay.getByText('A quick question?')).toBeVisible();
    await goOffline(page);
    await talk(owner, id, 'From elsewhere');
    await say(overlay, 'From here');
    await page.context().setOffline(false);
    await expectReply(overlay, 'You said: From here');
    expect(lastAsked(model)).toEqual(['From here']);
    await button(overlay, 'Previous version').click();
    await expectReply(overlay, 'You said: From elsewhere');
  });

  test('is asked for when the message to go under has been deleted', async ({
    page,
    visit,
    owner,
    server,
    model,
  }) => {
    await visit(`/c/${await seedChat(owner, {}, 'Lisbon', 'In May')}`);
    await expectReply(page, 'You said: In May');
    await goOffline(page);
    await say(page, 'By train');
    const superuser = await server.client(undefined, '_superusers');
    for (const text of ['You said: In May', 'In May']) {
      await superuser.collection('messages').delete((await storedMessage(owner, text)).id);
    }
    await page.context().setOffline(false);
    await expect(unsent(page)).toContainText('The message before it is gone');
    await expect(prompts(page)).toHaveText(['Lisbon', 'By train']);
    await button(page, 'Send it here').click();
    await expectReply(page, 'You said: By train');
    expect(lastAsked(model)).toEqual(['Lisbon', 'By train']);
  });

  test('is what Share and Export publish, also from the sidebar', async ({ page, visit, owner, request }) => {
    await visit((await lisbonThenOslo(owner, 'In May')).hit);
    await expectReply(page, 'You said: In May');
    await choose(page, 'Chat options', 'Export');
    const download = page.waitForEvent('download');
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /Markdown/ })
      .click();
    const exported = await readFile(await (await download).path(), 'utf8');
    await page.keyboard.press('Escape');

    await sidebar(page).getByRole('link', { name: 'Trip' }).hover();
    await choose(page, 'Options for Trip', 'Share');
    const created = page.waitForResponse(
      (answer) => answer.request().method() === 'POST' && /shares/.test(answer.url()),
    );
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /^Create/ })
      .click();
    const shared = await (await request.get((await (await created).json()).url)).text();
    for (const text of [exported, shared]) {
      expect(text).toContain('You said: In May');
      expect(text).not.toContain('Oslo');
    }
  });

  test('is remembered under a version that is left', async ({ page, visit, owner }) => {
    const id = await seedChat(owner, {}, 'Lisbon', 'In May');
    await rewrite(owner, 'In May', 'In June');
    await rewrite(owner, 'Lisbon', 'Oslo');
    await visit(`/c/${id}`);
    await button(page, 'Previous version').click();
    await expect(prompts(page)).toHaveText(['Lisbon', 'In June']);
    await button(page, 'Previous version').last().click();
    await expect(prompts(page)).toHaveText(['Lisbon', 'In May']);
    await button(page, 'Next version').first().click();
    await expect(prompts(page)).toHaveText(['Oslo']);
    await page.reload();
    await button(page, 'Previous version').click();
    await expect(prompts(page)).toHaveText(['Lisbon', 'In May']);
  });

  test('is not cut short by Continue without a word', async ({ page, visit, owner, model }) => {
    model.script('Count', 'One two', { finishReason: 'length' });
    await visit(`/c/${await seedChat(owner, {}, 'Count', 'Thanks')}`);
    model.script('Count', 'One two three');
    await button(page, 'Continue').click();
    await expectReply(page, 'One two three');
    await button(toast(page, 'The later messages stay'), 'Go back').click();
    await expect(prompts(page)).toHaveText(['Count', 'Thanks']);
  });
});

test.describe('the agent in the box', () => {
  test('follows a change of the default, and answers if it has not heard of one', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    await visit();
    await expect(button(page, 'Agent: stand-in')).toBeVisible();
    await addAgent(owner, 'Poet', { default: true });
    await expect(button(page, 'Agent: Poet')).toBeVisible();
    await goOffline(page);
    await addAgent(owner, 'Critic', { default: true });
    await say(page, 'Hello');
    await page.context().setOffline(false);
    await expectReply(page, 'You said: Hello');
    await expect(button(page, 'Agent: Poet')).toBeVisible();
    expect(model.requests).toMatchObject([{ model: 'Poet' }]);
  });

  test('stays as chosen offline, for every message', async ({ page, visit, owner, model }) => {
    await addAgent(owner, 'Poet');
    await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
    await expectReply(page, 'You said: Hello');
    await goOffline(page);
    await say(page, 'First');
    await choose(page, /^Agent/, 'Poet');
    await say(page, 'Second');
    await expect(button(page, 'Agent: Poet')).toBeVisible();
    await say(page, 'Third');
    await page.context().setOffline(false);
    await expectReply(page, 'You said: Third');
    expect(model.requests.map((request) => request.model)).toEqual(['stand-in', 'stand-in', 'Poet', 'Poet']);
  });

  test('regenerates and answers an edit, though the server never heard the choice', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    await addAgent(owner, 'Poet');
    await addAgent(owner, 'Critic');
    await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
    await page.route('**/sessions/records/*', (route) => route.abort());
    await choose(page, /^Agent/, 'Poet');
    await button(page, 'Regenerate').click();
    await expect(replies(page)).toContainText('Poet ·');
    await choose(page, /^Agent/, 'Critic');
    await button(page, 'Edit').click();
    await page.getByLabel('Edit message').fill('Good day');
    await button(page, 'Save and send').click();
    await expectReply(page, 'You said: Good day');
    expect(model.requests.map((request) => request.model)).toEqual(['stand-in', 'Poet', 'Critic']);
  });

  test('has to be chosen when the chat’s own is deleted', async ({ page, visit, owner, model }) => {
    const agent = await addAgent(owner, 'Poet');
    await visit(`/c/${await seedChat(owner, { agent }, 'Hello')}`);
    await expect(button(page, 'Agent: Poet')).toBeVisible();
    await owner.collection('agents').delete(agent);
    await expect(button(page, 'Choose an agent')).toBeVisible();
    await expectAccessible(page);
    await say(page, 'Still there?');
    await expect(page.getByRole('alert')).toContainText('Choose an agent');
    await expect(composer(page)).toHaveValue('Still there?');

    await choose(page, 'Choose an agent', 'stand-in');
    await composer(page).press('Enter');
    await expectReply(page, 'You said: Still there?');
    expect(model.requests.map((request) => request.model)).toEqual(['Poet', 'stand-in']);
  });

  test('has to be chosen for waiting messages whose own can no longer reply', async ({
    page,
    visit,
    owner,
    model,
  }) => {
    const agent = await addAgent(owner, 'Poet');
    await addAgent(owner, 'Critic');
    await visit(`/c/${await seedChat(owner, { agent }, 'Hello')}`);
    await expectReply(page, 'You said: Hello');
    await goOffline(page);
    await say(page, 'First');
    await say(page, 'Second');
    await owner.collection('agents').update(agent, { provider: '' });
    await page.context().setOffline(false);
    await expect(unsent(page)).toHaveText([
      /First.*Not sent.*agent/s,
      /Second.*Waiting for the message above/s,
    ]);

    await page.reload();
    await button(unsent(page), 'Choose an agent').click();
    await page.getByRole('menuitemradio', { name: 'Critic' }).click();
    await expectReply(page, 'You said: Second');
    expect(model.requests.map((request) => request.model)).toEqual(['Poet', 'Critic', 'Critic']);
    expect(lastAsked(model)).toEqual(['Hello', 'First', 'Second']);
  });
});
