import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, seedChat } from '../support/chat';
import { expect, test } from '../support/fixtures';

const panel = (page: Page) => page.getByRole('region', { name: /^Insights/ });
const explanation = (page: Page) => panel(page).getByRole('status');

test.describe('without a model', () => {
  test.use({ settings: { CHATKEEP_MODEL_URL: undefined, CHATKEEP_MODEL: undefined } });

  test('the panel says so, and leads to the remedy', async ({ page, visit }) => {
    await visit('/overview');
    await expect(explanation(page)).toContainText('Insights need a model');
    await panel(page).getByRole('link', { name: 'Connect a model' }).click();
    await expect(page).toHaveURL('/admin/models');
  });
});

test('the panel says why there are no insights yet', async ({ page, visit, owner }) => {
  await visit('/overview');
  await expect(explanation(page)).toHaveText('There are no chats yet.');
  await seedChat(owner, {}, 'One');
  await page.reload();
  await expect(explanation(page)).toContainText('No chat has three user messages');
  await seedChat(owner, {}, 'One', 'Two', 'Three');
  await page.reload();
  await expect(explanation(page)).toContainText('quiet for 1 hour');
});

test('the panel asks for another agent when its own is lost', async ({ page, visit, owner }) => {
  const [{ provider, name }] = await owner.collection('agents').getFullList({ filter: 'default = true' });
  const cheap = await owner.collection('agents').create({ name: 'Cheap', provider, model: 'stand-in' });
  await owner.send('/api/chat/insights', { method: 'PATCH', body: { agent: cheap.id } });
  await owner.collection('agents').delete(cheap.id);
  await visit('/overview');
  await expect(explanation(page)).toContainText('can no longer reply');
  await page.getByLabel('Written by').selectOption({ label: name });
  await expect(explanation(page)).toHaveText('There are no chats yet.');
});

test.describe('without a cooldown', () => {
  test.use({ settings: { CHATKEEP_INSIGHT_COOLDOWN: '0' } });

  test('an admin runs, retries, stops and turns on the batch', async ({ page, visit, owner, model }) => {
    await seedChat(owner, { title: 'Soup' }, 'One', 'Two', 'Three');
    await visit('/overview');
    await expect(explanation(page)).toContainText('Automatic insights are off');

    model.key = 'another key';
    await button(page, 'Run now').click();
    await expect(panel(page).getByRole('alert')).toContainText('Incorrect API key');

    model.key = undefined; // it now echoes, which is no valid answer
    await button(page, 'Run now').click();
    await expect(panel(page).getByRole('link', { name: 'Soup' })).toBeVisible();
    await expectAccessible(page);

    const insights = {
      summary: 'Soup.',
      topics: ['cooking'],
      sentiment: 'positive',
      resolved: true,
      language: 'en',
    };
    const prompt = model.requests.at(-1)!.messages.at(-1)!.content as string;
    const reply = model.script(prompt, JSON.stringify(insights), { gated: true });
    await button(page, 'Retry failed').click();
    await expect(explanation(page)).toContainText('0 of 1 done');
    await button(page, 'Stop').click();
    await expect(panel(page)).toContainText('0 written, stopped');

    reply.finish();
    await button(page, 'Turn on').click();
    await expect(explanation(page)).toHaveText('Every chat that qualifies has its insights.');
    await expect(page.getByRole('link', { name: /cooking/ })).toBeVisible();
    await page.reload();
    await expect(button(page, 'Turn off')).toBeVisible();
  });
});
