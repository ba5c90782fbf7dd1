import { createServer } from 'node:http';
import { expectAccessible } from '../support/accessibility';
import { addAgent, button, expectReply, lastReply, say, toast } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { close, listen } from '../support/network';

test('an admin chooses SearXNG, and what it finds becomes a reply’s sources', async ({
  page,
  visit,
  model,
  owner,
}) => {
  const results = [
    { title: 'Tide tables', url: 'https://example.org/tides', content: 'High tide is at noon.' },
  ];
  const searxng = createServer((_, response) => response.end(JSON.stringify({ results })));
  const url = await listen(searxng);
  await addAgent(owner, 'Scout', { tools: ['web'], default: true });
  await visit('/admin/tools');
  await page.getByLabel('Service').selectOption('SearXNG');
  await page.getByLabel('SearXNG’s URL').fill('ftp://example.org');
  await button(page, 'Save web search').click();
  await expect(page.getByText('starts with http://')).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel('SearXNG’s URL').fill(url);
  await button(page, 'Save web search').click();
  await expect(toast(page, 'Web search saved')).toBeVisible();

  model.script('When?', '', { calls: [['web__search', { query: 'high tide' }]] }).followWith('At noon.');
  await page.getByRole('link', { name: 'New chat' }).click();
  await say(page, 'When?');
  await expectReply(page, 'At noon.');
  await expect(lastReply(page).getByRole('link', { name: 'Tide tables' })).toHaveAttribute(
    'href',
    results[0].url,
  );
  await close(searxng);
});

test('a key for Brave Search is not shown again, and outlasts another save', async ({
  page,
  visit,
  owner,
}) => {
  await visit('/admin/tools');
  await page.getByLabel('Service').selectOption('Brave Search');
  await page.getByLabel('API key').fill('secret-key');
  await button(page, 'Save web search').click();
  await expect(page.getByText('A key is saved')).toBeVisible();

  await page.reload();
  await expect(page.getByLabel('API key')).toBeEmpty();
  await button(page, 'Save web search').click();
  await expect(toast(page, 'Web search saved')).toBeVisible();
  expect(await owner.send('/api/chat/web-search', {})).toMatchObject({ service: 'brave', hasKey: true });
});
