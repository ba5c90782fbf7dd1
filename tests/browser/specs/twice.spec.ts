import type { Locator } from '@playwright/test';
import {
  button,
  expectReply,
  composer,
  lastReply,
  openQuickChats,
  quickChats,
  say,
  seedChat,
  sidebar,
  storedTitles,
  tabTitles,
  talk,
  toast,
} from '../support/chat';
import { expect, test } from '../support/fixtures';

async function middleOf(target: Locator): Promise<[number, number]> {
  // Waits until it can be pressed and has come to rest. A trial click would count as a first press.
  await expect(target).toBeEnabled();
  await target.hover();
  const { x, y, width, height } = (await target.boundingBox())!;
  return [x + width / 2, y + height / 2];
}

/** The second press goes to the same place, whatever is there once `between` has happened. */
async function pressTwice(target: Locator, between: () => Promise<unknown>) {
  const { mouse } = target.page();
  await mouse.click(...(await middleOf(target)));
  await between();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test.describe('a double press', () => {
  test('on Send does not stop the reply', async ({ page, visit, owner, model }) => {
    const reply = model.script('Go', 'All of it', { gated: true });
    await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
    await composer(page).fill('Go');
    await pressTwice(button(page, 'Send'), () => expect(button(page, 'Stop')).toBeEnabled());
    reply.release('All');
    await expect(lastReply(page)).toContainText('All');
    reply.finish();
    await expectReply(page, 'All of it');
  });

  for (const name of ['Regenerate', 'Continue', 'Retry']) {
    test(`on ${name} starts one reply, by mouse or key`, async ({ page, visit, owner, model }) => {
      model.script('Count', 'One two', { finishReason: 'length' });
      await visit(`/c/${await seedChat(owner, {}, 'Count')}`);
      await pressTwice(button(page, name), () =>
        expect(page.getByRole('group', { name: 'Version 2 of 2' })).toBeVisible(),
      );
      await expect(button(page, name)).toBeEnabled();

      let answer = () => {};
      const slow = new Promise<void>((resolve) => (answer = resolve));
      await page.route('**/tasks/records', (route) => slow.then(() => route.continue()));
      await button(page, name).press('Enter');
      await page.keyboard.press('Enter');
      answer();
      await expect(page.getByRole('group', { name: 'Version 3 of 3' })).toBeVisible();
      await expect(button(page, name)).toBeEnabled();
      expect(await owner.collection('tasks').getFullList()).toHaveLength(3);
    });
  }

  test('on a thumb rates once, while the arrows between versions take every press', async ({
    page,
    visit,
    owner,
  }) => {
    await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
    const thumb = button(page, 'Good reply');
    await pressTwice(thumb, () => expect(thumb).toHaveAttribute('aria-pressed', 'true'));
    await button(page, 'Regenerate').click();
    await expect(page.getByRole('group', { name: 'Version 2 of 2' })).toBeVisible();
    await pressTwice(button(page, 'Next version'), () =>
      expect(thumb).toHaveAttribute('aria-pressed', 'true'),
    );
    await expect(page.getByRole('group', { name: 'Version 2 of 2' })).toBeVisible();
    expect(await owner.collection('feedback').getFullList()).toHaveLength(1);
  });

  test('opens one quick chat, and closes one', async ({ page, visit, owner }) => {
    await seedChat(owner, { title: 'Spared', quick: true });
    await visit();
    const overlay = await openQuickChats(page);
    for (const [name, titles] of [
      ['New quick chat', ['New chat', 'Spared']],
      ['Close tab', ['Spared']],
    ] as const) {
      await pressTwice(button(overlay, name), () => expect(button(overlay, name)).toBeEnabled());
      await expect(tabTitles(page)).toHaveText(titles);
    }
    await expect(button(page, 'Undo')).toHaveCount(1);
  });

  test.describe('of a finger', () => {
    test.use({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });

    test('closes one quick chat, in a browser that does not count taps', async ({ page, visit, owner }) => {
      for (const title of ['Spared', 'Closed']) await seedChat(owner, { title, quick: true });
      await visit();
      const [x, y] = await middleOf(button(await openQuickChats(page), 'Close tab'));
      await page.evaluate(
        async ([clientX, clientY]) => {
          const taps = [1, 2].map(
            () => new MouseEvent('click', { bubbles: true, detail: 1, clientX, clientY }),
          );
          for (const tap of taps) {
            document.elementFromPoint(clientX, clientY)!.dispatchEvent(tap);
            // The taps carry their own times. The pause outlasts the button's own guard.
            await new Promise((resume) => setTimeout(resume, 700));
          }
        },
        [x, y],
      );
      await expect(tabTitles(page)).toHaveText(['Spared']);
    });
  });
});

test('a Regenerate whose answer is lost starts one reply', async ({
  page,
  visit,
  owner,
  faultyProxy: proxy,
}) => {
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`, { origin: proxy.url });
  proxy.loseAnswer(/^POST \/api\/collections\/tasks/);
  await button(page, 'Regenerate').click();
  await expect(page.getByRole('group', { name: 'Version 2 of 2' })).toBeVisible();
  await expect(button(page, 'Regenerate')).toBeEnabled();
  await expect(page.getByRole('alert')).toHaveCount(0);
  expect(await owner.collection('tasks').getFullList()).toHaveLength(2);
});

test.describe('a closed quick chat', () => {
  test('comes back by its own Undo, in front', async ({ page, visit, owner }) => {
    for (const title of ['Older', 'Newer']) await seedChat(owner, { title, quick: true }, 'Hello');
    await visit();
    const overlay = await openQuickChats(page);
    await page.getByRole('tab', { name: 'Older' }).click();
    await button(overlay, 'Close tab').click();
    expect(await toast(page, '“Older” deleted').count()).toBe(1);
    await button(overlay, 'Hide quick chats').click();
    await button(toast(page, 'Older'), 'Undo').click();
    await expect(tabTitles(page)).toHaveText(['Newer', 'Older']);
    await expect(page.getByRole('tab', { selected: true })).toContainText('Older');
  });

  test('stays if it was used elsewhere before the deletion got through', async ({
    page,
    context,
    visit,
    owner,
  }) => {
    const id = await seedChat(owner, { title: 'Wanted', quick: true }, 'Hello');
    await visit();
    const overlay = await openQuickChats(page);
    await expectReply(overlay, 'You said: Hello');
    await context.setOffline(true);
    await expect(page.getByText('Offline.')).toBeVisible();
    await say(overlay, 'From the tunnel');
    await button(overlay, 'Close tab').click();
    await talk(owner, id, 'From elsewhere');
    await owner.collection('sessions').update(id, { quick: false });
    await context.setOffline(false);

    await expect(toast(page, '“Wanted” was not deleted')).toContainText('used since');
    await sidebar(page).getByRole('link', { name: 'Wanted' }).click();
    await expectReply(page, 'You said: From the tunnel');
  });

  test('goes although its own last message and reply came after', async ({ page, visit, owner, model }) => {
    const reply = model.script('Go', 'Late', { gated: true });
    await seedChat(owner, { title: 'Done with', quick: true });
    await visit();
    const overlay = await openQuickChats(page);
    let arrive = () => {};
    const closed = new Promise<void>((resolve) => (arrive = resolve));
    await page.route('**/messages/records', async (route) => {
      await closed;
      await route.fetch();
      await route.abort();
    });
    const sent = page.waitForRequest('**/messages/records');
    await say(overlay, 'Go');
    await sent;
    await button(overlay, 'Close tab').click();
    await expect(quickChats(page)).toBeHidden();
    arrive();
    await expect.poll(() => reply.requests).toHaveLength(1);
    reply.finish();
    await expect.poll(() => storedTitles(owner)).toEqual([]);
  });
});
