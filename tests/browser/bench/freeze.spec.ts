import { setTimeout as sleep } from 'node:timers/promises';
import { lastReplyText, replies, say } from '../support/chat';
import { expect, test } from '../support/fixtures';

const rounds = 10;

test('time to the whole text after a freeze of two seconds', async ({
  page,
  context,
  visit,
  model,
  owner,
  faultyProxy: proxy,
}) => {
  await visit('/', { origin: proxy.url });
  const devtools = await context.newCDPSession(page);
  await devtools.send('Debugger.enable');
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const reply = model.script(`Go ${round}`, `Before ${round}. After.`, { gated: true });
    await say(page, `Go ${round}`);
    reply.release(`Before ${round}.`);
    await expect(lastReplyText(page)).toHaveText(`Before ${round}.`);
    const task = await replies(page).last().getAttribute('data-message');
    // The worst case: the browser holds as many idle connections as it can.
    await page.evaluate(() =>
      Promise.all([1, 2, 3, 4, 5, 6].map((n) => fetch(`api/health?${n}`).then((answer) => answer.text()))),
    );

    // Stopped in the debugger, the page runs nothing and gets no event to tell it so.
    await Promise.all([
      new Promise((paused) => devtools.once('Debugger.paused', paused)),
      devtools.send('Debugger.pause'),
    ]);
    proxy.blackHoleAll();
    reply.finish();
    await Promise.all([sleep(2000), owner.send(`/api/chat/tasks/${task}/status`, { query: { wait: 60 } })]);
    await devtools.send('Debugger.resume');

    const resumedAt = Date.now();
    await page.waitForFunction((text) => document.body.textContent?.includes(text), reply.text);
    times.push(Date.now() - resumedAt);
  }
  console.log(`Milliseconds to the whole text: ${times.sort((a, b) => a - b).join(', ')}`);
});
