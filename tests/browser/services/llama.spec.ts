import { writeFile } from 'node:fs/promises';
import { test as base, expect } from '../support/fixtures';
import { lastReply, lastReplyText, say } from '../support/chat';
import { freeAddress } from '../support/network';
import { Program } from '../support/program';
import { FaultyProxy } from '../support/proxy';
import { TOY_SENTENCE, toyModel } from '../support/toyModel';

const KEY = 'the-right-key';

const test = base.extend<{ llama: FaultyProxy }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  llama: async ({}, use, testInfo) => {
    const weights = testInfo.outputPath('toy.gguf');
    await writeFile(weights, toyModel());
    const url = await freeAddress();
    const { hostname, port } = new URL(url);
    const args = [
      '-m',
      weights,
      '--alias',
      'toy',
      '--host',
      hostname,
      '--port',
      port,
      '-c',
      '512',
      '-np',
      '1',
      '-t',
      '1',
      '--api-key',
      KEY,
    ];
    const llama = new Program(
      process.env.CHATKEEP_TEST_LLAMA_SERVER ?? 'llama-server',
      args,
      `${url}/health`,
    );
    await llama.start();
    const proxy = new FaultyProxy(url);
    await proxy.start();
    await use(proxy);
    await proxy.stop();
    await llama.kill();
  },

  settings: ({ llama }, use) =>
    use({
      CHATKEEP_MODEL_URL: `${llama.url}/v1`,
      CHATKEEP_MODEL: 'toy',
      CHATKEEP_MODEL_KEY: KEY,
      CHATKEEP_MODEL_CONTINUE: 'prefill',
    }),
});

test('a reply from llama-server survives a reload and kill -9', async ({
  page,
  llama,
  server,
  owner,
  visit,
}) => {
  // Left alone, the toy finishes in a millisecond.
  llama.eventDelayMs = 1000;
  await visit();
  await say(page, 'Recite.');
  await expect(lastReplyText(page)).toContainText('Whatever was');
  const id = await lastReply(page).getAttribute('data-message');

  await page.reload();
  await expect(lastReplyText(page)).toContainText('Whatever was shown is');
  await server.kill();
  const shown = await lastReplyText(page).innerText();
  expect(shown).not.toBe(TOY_SENTENCE);

  llama.eventDelayMs = 50;
  await server.start();
  await expect(lastReply(page)).toHaveAttribute('data-status', 'completed');
  await expect(lastReplyText(page)).toHaveText(TOY_SENTENCE);
  await expect(page.getByRole('img', { name: 'The reply was resumed here' })).toBeVisible();

  const replies = await owner.collection('messages').getFullList({ filter: 'role = "assistant"' });
  expect(replies).toMatchObject([{ id, content: TOY_SENTENCE, resumedAt: [expect.any(Number)] }]);
  expect(replies[0].resumedAt[0]).toBeGreaterThanOrEqual(shown.length);
  expect(llama.requests.filter((line) => line.endsWith('/chat/completions'))).toHaveLength(2);
});

test('a check proves the key, though llama-server lists its models to anyone', async ({ llama, owner }) => {
  const url = `${llama.url}/v1`;
  const check = (key: string) =>
    owner.send('/api/chat/providers/check', { method: 'POST', body: { url, key } });
  for (const key of ['', 'a-wrong-key']) await expect(check(key)).rejects.toThrow('Invalid API Key');
  expect(await check(KEY)).toMatchObject({ models: [{ id: 'toy' }] });
});
