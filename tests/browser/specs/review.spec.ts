import { readFile } from 'node:fs/promises';
import { expectAccessible } from '../support/accessibility';
import { OWNER } from '../support/chatkeep';
import { expect, reply, rows, test, user, type History } from '../support/history';

const hostile = '<img src=x onerror=alert(1)>';

async function writeSample({ write, ann }: History) {
  const refund = await write(
    {
      title: 'Refund',
      channel: 'telegram',
      summary: `Wants money back ${hostile}`,
      insights: { topics: ['billing', hostile], sentiment: 'negative', resolved: false, language: 'en' },
    },
    { role: 'summary', content: 'Earlier, an order went missing.' },
    user('Where is my refund?'),
    { role: 'tool', content: 'ledger entry 77', data: { name: 'lookUp' } },
    reply('It is **on its way**.', { usage: { inputTokens: 1200, outputTokens: 30 } }),
  );
  await ann
    .collection('feedback')
    .create({ message: refund.messages[3], rating: -1, comment: 'Still waiting' });
  await write({ title: 'Recipe' }, user('Soup?'), reply('', { status: 'failed' }));
  await write({ title: 'Nightly job', channel: 'internal' }, user('Run'));
  return refund;
}

test('search finds a word in an old version of message 40, and one click shows it', async ({
  page,
  visit,
  history,
}) => {
  const turns = Array.from({ length: 500 }, (_, n) =>
    (n % 2 ? user : reply)(n === 39 ? `😀 ${hostile} Cafe\u0301 昨晚` : `Turn ${n + 1}`),
  );
  const { id, messages } = await history.write({ title: 'Long' }, ...turns);
  const edit = await history.ann
    .collection('messages')
    .create({ session: id, replaces: messages[39], content: 'Reworded' });
  await visit('/settings', { user: history.ann });
  await expect(page.getByLabel('Theme')).toBeVisible();

  await page.keyboard.press('ControlOrMeta+k');
  const box = page.getByRole('combobox', { name: 'Search chats' });
  await box.pressSequentially('昨晚 caf');
  const hit = page.getByRole('listbox').getByRole('option');
  await expect(hit.locator('mark')).toHaveText(['Cafe\u0301', '昨晚']);
  await expect(hit).toContainText(hostile);
  await expectAccessible(page);

  await hit.click();
  await expect(page.locator(`[data-message="${messages[39]}"]`)).toBeInViewport();
  await expect(page.getByText('Turn 41', { exact: true })).toBeVisible();
  expect((await history.ann.collection('sessions').getOne(id)).head).toBe(edit.task);

  await page.getByRole('button', { name: 'Search' }).click();
  await box.fill('turn');
  await page.getByRole('button', { name: 'Older', exact: true }).click();
  await expect(hit.first()).toContainText('Turn 480');
  await box.press('ArrowDown');
  await box.press('Enter');
  await expect(page.locator(`[data-message="${messages[478]}"]`)).toBeInViewport();
});

test('the Chats page filters by its address, pages, and follows changes', async ({
  page,
  visit,
  history,
}) => {
  await writeSample(history);
  await visit('/chats');
  await expect(rows(page)).toHaveText(['Recipe', 'Refund']);
  await expect(page.getByText(`Wants money back ${hostile}`)).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel('Show internal').check();
  await expect(rows(page)).toHaveText(['Nightly job', 'Recipe', 'Refund']);
  await page.getByLabel('Rating').selectOption('Thumbs down');
  await page.getByLabel('Search these chats').pressSequentially('where is my ref');
  await page.reload();
  await expect(rows(page)).toHaveText(['Refund']);
  await expect(page.getByLabel('Search these chats')).toHaveValue('where is my ref');
  await page.getByLabel('Sentiment').selectOption('Positive');
  await expect(page.getByText('Only chats that have been summarized')).toBeVisible();

  await page.getByRole('link', { name: 'Clear filters' }).click();
  await expect(rows(page)).toHaveCount(2);
  for (let n = 1; n < 50; n++) await history.write({ title: `Later ${n}` });
  await expect(rows(page).first()).toHaveText('Later 49');
  await expect(page.getByRole('navigation', { name: 'Sidebar' }).getByText('Later')).toHaveCount(0);
  await page.getByRole('button', { name: 'Older', exact: true }).click();
  await expect(rows(page)).toHaveText(['Refund']);
  await expect(page.getByRole('link', { name: 'Clear filters' })).toHaveCount(0);

  await history.write({ title: 'From outside', channel: 'whatsapp' }, reply('It is **done**.'));
  await page.goto('/chats?page=9');
  await page.getByRole('button', { name: 'Show the newest' }).click();
  await page.getByLabel('Channel').selectOption('whatsapp');
  await expect(rows(page)).toHaveText(['From outside']);
  await expect(page.getByText('It is done.')).toBeVisible();
});

test('an admin reviews a chat', async ({ page, visit, history, server }) => {
  const refund = await writeSample(history);
  await visit(`/chats/${refund.id}`);
  const ratings = page.getByRole('region', { name: 'Ratings' });
  await expect(page.getByRole('strong').getByText('on its way')).toBeVisible();
  await expect(ratings).toContainText(/Ann.*Still waiting/s);
  await expect(page.getByRole('region', { name: 'Insights' })).toContainText('Unresolved');
  await expect(page.getByText('Summary of earlier messages')).toBeVisible();
  await expect(page.getByText('an order went missing')).toHaveCount(0);
  await expect(page.getByText('Tool: lookUp')).toHaveCount(0);

  await page.getByRole('switch', { name: 'Show tool events' }).check();
  await page.getByText('Tool: lookUp').click();
  await expect(page.getByText('ledger entry 77')).toBeVisible();
  await page.getByRole('button', { name: 'Good reply' }).click();
  await expect(ratings).toContainText('You');
  await expectAccessible(page);

  const root = await server.client(OWNER, '_superusers');
  await root.collection('messages').create({ session: refund.id, ...user('Any news?') });
  await expect(page.getByText('Any news?')).toBeVisible();

  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('button', { name: 'Download Markdown' }).click();
  expect((await download).suggestedFilename()).toMatch(/refund.*\.md$/i);
  expect(await readFile(await (await download).path(), 'utf8')).toContain('ledger entry 77');

  await page.getByRole('definition').getByRole('link').click();
  await page.getByRole('main').getByRole('link', { name: 'Chats', exact: true }).click();
  await expect(rows(page)).toHaveText(['Refund', 'Recipe']);
});

test('Summarize shows what the model wrote, or why that will not do', async ({
  page,
  visit,
  history,
  model,
}) => {
  const { id } = await history.write({ title: 'Soup' }, user('Soup?'), reply('Leek.'));
  await visit(`/chats/${id}`);
  await page.getByRole('button', { name: 'Summarize' }).click();
  await expect(page.getByRole('alert')).toBeVisible(); // the stand-in only echoed

  const insights = {
    summary: 'Leek soup it is.',
    topics: ['soup'],
    sentiment: 'positive',
    resolved: true,
    language: 'en',
  };
  model.script(model.requests[0]!.messages.at(-1)!.content as string, JSON.stringify(insights));
  await page.getByRole('button', { name: 'Summarize' }).click();
  await expect(page.getByText('Leek soup it is.')).toBeVisible();
  await page.getByRole('link', { name: 'soup', exact: true }).click();
  await expect(rows(page)).toHaveText(['Soup']);
});

test('each chart leads to its chats', async ({ page, visit, history }) => {
  await visit('/overview');
  await expect(page.getByText('No chat was active in this period.')).toBeVisible();
  await writeSample(history);
  await page.getByLabel('Period').selectOption('Last 7 days');
  await expect(page.getByRole('region', { name: 'Tokens by agent' })).toContainText('1.2K in');
  await expectAccessible(page);

  for (const [name, titles] of [
    [/2 chats \(/, ['Recipe', 'Refund']],
    ['Telegram 1', ['Refund']],
    ['Replies failed 1', ['Recipe']],
    ['1 down', ['Refund']],
    ['Negative', ['Refund']],
    [hostile, ['Refund']],
  ] as const) {
    await page.getByRole('link', { name, exact: true }).click();
    await expect(rows(page)).toHaveText([...titles]);
    await page.goBack();
  }
});

test('the chats of a deleted agent can be told from the rest', async ({ page, visit, history, owner }) => {
  const [{ provider }] = await owner.collection('agents').getFullList({ filter: 'default = true' });
  const gone = await owner.collection('agents').create({ name: 'Gone', provider, model: 'stand-in' });
  await writeSample(history);
  const orphan = await history.write({ title: 'Orphan', agent: gone.id }, user('Hello?'), reply('Hm.'));
  await history.ann.collection('feedback').create({ message: orphan.messages[1], rating: -1 });
  await owner.collection('agents').delete(gone.id);

  await visit('/overview');
  await page
    .getByRole('region', { name: 'Ratings by agent' })
    .getByRole('link', { name: 'No agent' })
    .click();
  await expect(rows(page)).toHaveText(['Orphan']);
  await expect(page.getByLabel('Agent', { exact: true })).toHaveValue('none');
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test('a member sees their own history, and nothing for admins', async ({ page, visit, history, owner }) => {
    const refund = await writeSample(history);
    await owner.collection('sessions').create({ title: 'Not Ann’s' });
    await owner
      .collection('feedback')
      .create({ message: refund.messages[3], rating: 1, comment: 'Among admins' });
    await visit('/history', { user: history.ann });
    await expect(rows(page)).toHaveText(['Recipe', 'Refund']);
    await page.getByRole('button', { name: 'Filters' }).click();
    await expectAccessible(page);

    await page.goto(`/history/${refund.id}?tools=true`);
    await expect(page.getByText('This chat lives in another app')).toBeVisible();
    await page.getByRole('button', { name: 'Details' }).click();
    await expect(page.getByText('Still waiting')).toBeVisible();
    await expect(page.getByText(/Among admins|lookUp|Summarize|Show tool events/)).toHaveCount(0);
    await expectAccessible(page);

    await page.goto('/chats');
    await expect(page.getByText('There is no such page')).toBeVisible();
  });
});
