import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { expect, reply, rows, test, user } from '../support/history';

const paragraphs = (count: number) =>
  Array.from({ length: count }, (_, n) => `Paragraph ${n} does not concatenate much.`).join('\n\n');

/** The marked words that the reader can see. */
function marksInView(page: Page) {
  return page.evaluate(() => {
    const frame = document.querySelector('[aria-label=Conversation]')?.getBoundingClientRect();
    const ranges = [...(CSS.highlights.get('search-match') ?? [])] as Range[];
    return ranges
      .filter((range) => {
        const { top, bottom, right } = range.getBoundingClientRect();
        return frame && top > frame.top && bottom < frame.bottom && right < frame.right;
      })
      .map(String);
  });
}

async function searchFor(page: Page, text: string) {
  await page.getByRole('button', { name: /^Search/ }).click();
  const box = page.getByRole('combobox', { name: 'Search chats' });
  await box.fill(text);
  return box;
}

test('a hit in a long reply is scrolled to and marked, on its own branch', async ({
  page,
  visit,
  history,
}) => {
  const code = ['```js', `const wide = [${'1, '.repeat(120)}ocelot];`, '```'].join('\n');
  const { id, messages } = await history.write(
    { title: 'Animals' },
    user('Tell me of Lisbon'),
    reply(`${paragraphs(80)}\n\nA **Cat** sleeps.\n\n${paragraphs(80)}\n\n${code}\n\n${paragraphs(40)}`),
  );
  await history.ann.collection('messages').create({ session: id, replaces: messages[0], content: 'Oslo' });
  await visit('/history', { user: history.ann });

  await page.getByLabel('Search these chats').fill('cat');
  await expect(page.getByRole('list', { name: 'Chats' }).locator('mark')).toHaveText('Cat');
  await rows(page).click();
  await expect.poll(() => marksInView(page)).toEqual(['Cat']);
  await page.reload();
  await expect.poll(() => marksInView(page)).toEqual(['Cat']);

  const download = page.waitForRequest(/\/export\?/);
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('button', { name: 'Download Markdown' }).click();
  expect(new URL((await download).url()).searchParams.get('head')).toBe(messages[1]);

  await page.getByRole('link', { name: 'Continue this chat' }).click();
  await expect(page.getByText('Tell me of Lisbon', { exact: true })).toBeAttached();
  await expect(page).toHaveURL(/\/c\//);

  for (const word of ['ocelot', 'Cat']) {
    await (await searchFor(page, word)).press('Enter');
    await expect.poll(() => marksInView(page)).toEqual([word]);
  }
  await page.getByRole('button', { name: 'Jump to latest' }).click();
  await expect(page).toHaveURL(`/c/${id}`);
  await expect.poll(() => page.evaluate(() => CSS.highlights.size)).toBe(0);
});

test('an admin filters by person, and hits say whose they are', async ({ page, visit, history, server }) => {
  const bob = await server.addUser('Bob');
  await history.write({ title: 'Of Ann' }, user('An invoice'), { role: 'tool', content: 'ledger 77' });
  await history.write({ title: 'Of Bob', owner: bob.authStore.record!.id }, user('My invoice'));
  await visit('/overview');
  await page.getByLabel('Person', { exact: true }).selectOption('Bob');
  await page.getByRole('link', { name: 'Chats 1' }).click();
  await expect(rows(page)).toHaveText(['Of Bob']);
  await page.getByLabel('Person', { exact: true }).selectOption('Ann');
  await expect(rows(page)).toHaveText(['Of Ann']);

  const box = await searchFor(page, 'invoice');
  const hits = page.getByRole('listbox').getByRole('option');
  await expect(hits).toHaveText([/Of Bob\s*Bob/, /Of Ann\s*Ann/]);
  await expectAccessible(page);
  await box.fill('ledger');
  await box.press('Enter');
  await expect.poll(() => marksInView(page)).toEqual(['ledger']);
});

test('Enter opens the first hit of what was typed, once that has loaded', async ({
  page,
  visit,
  history,
}) => {
  await history.write({ title: 'Pears' }, user('pear'));
  const plums = await history.write({ title: 'Plums' }, user('plum'));
  await visit('/settings', { user: history.ann });
  const box = await searchFor(page, 'pear');
  await expect(page.getByRole('listbox')).toContainText('Pears');

  let answer = () => {};
  const answered = new Promise<void>((resolve) => (answer = resolve));
  await page.route('**/api/chat/search?*', (route) => answered.then(() => route.continue()));
  await box.fill('plum');
  await box.press('Enter');
  answer();
  await expect(page).toHaveURL(new RegExp(`/c/${plums.id}`));
});

test('a list finds more than 100 chats, and Back returns to the same row', async ({
  page,
  visit,
  history,
}) => {
  for (let n = 1; n <= 140; n++) await history.write({ title: `Marten ${n}` });
  await visit('/chats?q=marten');
  await expect(page.getByText('140 chats')).toBeVisible();
  await page.getByRole('button', { name: 'Older', exact: true }).click();
  await expect(rows(page).first()).toHaveText('Marten 90');
  await page.getByRole('button', { name: 'Older', exact: true }).click();

  const row = rows(page).filter({ hasText: 'Marten 12' });
  await expect(row).toHaveText('Marten 12');
  await row.evaluate((link) => link.scrollIntoView({ block: 'center' }));
  const before = (await row.boundingBox())!;
  await row.click();
  await expect(page.getByText('Read-only')).toBeVisible();
  await history.write({ title: 'Marten 141' });
  await page.goBack();
  await expect(row).toBeFocused();
  expect(Math.abs((await row.boundingBox())!.y - before.y)).toBeLessThan(2);
});

test('an open overview follows replies by the agent that wrote them', async ({
  page,
  visit,
  history,
  owner,
}) => {
  const [first] = await owner.collection('agents').getFullList({ filter: 'default = true' });
  const second = await owner
    .collection('agents')
    .create({ name: 'Second', provider: first.provider, model: 'stand-in' });
  await visit('/overview');
  await expect(page.getByText('No chat was active in this period.')).toBeVisible();

  const answer = reply('Hm.', { agent: first.id, usage: { inputTokens: 5, outputTokens: 2 } });
  const switched = await history.write({ title: 'Switched' }, user('Hello?'), answer);
  await history.ann.collection('feedback').create({ message: switched.messages[1], rating: -1 });
  await history.ann.collection('sessions').update(switched.id, { agent: second.id });
  const old = await history.write(
    { title: 'Old' },
    { ...answer, sentAt: '2020-01-01 12:00:00Z' },
    user('Hi'),
  );
  await history.ann.collection('feedback').create({ message: old.messages[0], rating: -1 });

  await expect(page.getByRole('link', { name: 'Chats 2' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Tokens by agent' }).getByRole('listitem')).toHaveText([
    /^stand-in\s+5\s+in\s*2\s+out/,
  ]);
  await page.getByRole('link', { name: '1 down' }).click();
  await expect(rows(page)).toHaveText(['Switched']);
  await expect(page.getByRole('button', { name: /Remove filter: Replies before/ })).toBeVisible();
});

test.describe('in Berlin', () => {
  test.use({ timezoneId: 'Europe/Berlin', locale: 'en-US' });

  test('days keep to the calendar across a change of the clocks', async ({ page, visit, history }) => {
    await history.write({ title: 'Winter night' }, { ...user('Hi'), sentAt: '2026-03-27 22:30:00Z' });
    await history.write({ title: 'Summer night' }, { ...user('Hi'), sentAt: '2026-03-29 22:30:00Z' });
    await history.write({ title: 'After the period' }, { ...user('Hi'), sentAt: '2026-04-03 12:00:00Z' });
    await page.clock.setFixedTime('2026-04-01T12:00:00Z');
    await visit('/overview?days=7');
    for (const [name, titles] of [
      [/^Mar 27: 1 chat/, ['Winter night']],
      [/^Mar 30: 1 chat/, ['Summer night']],
      ['Chats 2', ['Summer night', 'Winter night']],
    ] as const) {
      await page.getByRole('link', { name }).click();
      await expect(rows(page)).toHaveText([...titles]);
      await page.goBack();
    }
  });
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test('a year’s chart can be tapped, and folded filters say that they are set', async ({
    page,
    visit,
    history,
  }) => {
    await history.write({ title: 'Payment', insights: { topics: ['Оплата'] } }, user('Hi'));
    await visit('/overview?days=365');
    const column = page.getByRole('group', { name: 'Chats a day' }).getByRole('link');
    await expect(page.getByText(/Each column is \d+ days/)).toBeVisible();
    expect((await column.boundingBox())!.width).toBeGreaterThanOrEqual(24);
    await column.tap();
    await expect(rows(page)).toHaveText(['Payment']);
    await expect(page.getByRole('button', { name: 'Filters 1 set' })).toBeVisible();

    await page.goto('/chats?topic=ОПЛАТА&channel=web');
    await expect(rows(page)).toHaveText(['Payment']);
    await expect(page.getByRole('button', { name: 'Filters 2 set' })).toBeVisible();
    await expectAccessible(page);
  });
});
