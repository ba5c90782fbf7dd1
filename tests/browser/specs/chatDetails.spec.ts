import {
  button,
  choose,
  composer,
  lastReplyText,
  openQuickChats,
  quickChats,
  seedChat,
  sidebar,
  storedTitles,
  toast,
} from '../support/chat';
import { expect, test } from '../support/fixtures';

test('Keep brings an archived quick chat to the sidebar', async ({ page, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, { title: 'Put away', quick: true, archived: true })}`);
  await button(page, 'Keep').click();
  await expect(sidebar(page).getByRole('link', { name: 'Put away' })).toBeVisible();
});

test('a chat’s name is trimmed, and cannot be blank', async ({ page, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, { title: 'Old' })}`);
  await choose(page, 'Chat options', 'Rename');
  await page.getByLabel('Title').fill('   ');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('blank');
  await page.getByLabel('Title').fill('  New ');
  await page.keyboard.press('Enter');
  await expect.poll(() => storedTitles(owner)).toEqual(['New']);
});

test('an editor opens in view, though the chat follows its end', async ({ page, visit, owner, model }) => {
  model.script('Lines', 'A line.\n\n'.repeat(40).trim());
  await visit(`/c/${await seedChat(owner, {}, 'Lines')}`);
  await expect(lastReplyText(page)).toContainText('A line.');
  await composer(page).press('ArrowUp');
  await expect(page.getByLabel('Edit message')).toBeInViewport({ ratio: 0.9 });
  await expect(button(page, 'Save and send')).toBeInViewport({ ratio: 0.9 });
});

test('a write that is never answered ends in an error', async ({ page, visit, owner }) => {
  await visit(`/c/${await seedChat(owner, {}, 'Hello')}`);
  await page.route('**/feedback/records', () => {});
  await button(page, 'Good reply').click();
  await expect(toast(page, 'The server cannot be reached.')).toBeVisible();
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });

  test('a wide inline formula scrolls, and a short one does not', async ({ page, visit, owner, model }) => {
    model.script('Maths', `Take $f_i^2$ and $\\frac{${'a+b+'.repeat(20)}c}{2}$ here.`);
    await visit(`/c/${await seedChat(owner, {}, 'Maths')}`);
    await expect(page.locator('.katex')).toHaveCount(2);
    const formulas = lastReplyText(page).locator('.formula');
    const { x, width } = (await formulas.last().boundingBox())!;
    expect(x + width).toBeLessThanOrEqual(390);
    const scrolls = await formulas.evaluateAll((all) =>
      all.map((formula) => {
        formula.scrollBy(1000, 0);
        return formula.scrollLeft > 0;
      }),
    );
    expect(scrolls).toEqual([false, true]);
  });

  test('Back closes the quick chats, which leave no step in the history', async ({ page, visit, owner }) => {
    const id = await seedChat(owner, { quick: true }, 'Hello');
    const isUncovered = () => page.waitForFunction(() => !history.state?.covered);
    await visit('/history');
    await page.goto('/settings/account');
    await openQuickChats(page);
    await page.goBack();
    await expect(quickChats(page)).toBeHidden();
    await expect(page).toHaveURL('/settings/account');

    await button(await openQuickChats(page), 'Hide quick chats').tap();
    await isUncovered();
    await button(await openQuickChats(page), 'Open as a page').tap();
    await expect(page).toHaveURL(`/c/${id}`);
    await page.goBack();
    await expect(page).toHaveURL('/settings/account');
    await page.goBack();
    await expect(page).toHaveURL('/history');
  });

  test('a toast leaves the quick chats’ buttons free', async ({ page, visit, owner }) => {
    for (const title of ['Spared', 'Closed']) await seedChat(owner, { title, quick: true });
    await visit();
    const bin = button(await openQuickChats(page), 'Close tab');
    await bin.tap();
    const [shown, tool] = [(await toast(page, 'Closed').boundingBox())!, (await bin.boundingBox())!];
    expect(shown.y).toBeGreaterThanOrEqual(tool.y + tool.height);
  });
});
