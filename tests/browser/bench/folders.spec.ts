// Prints how long the app takes to open a chat, with its sidebar, for 50 chats and for 5,000 in 200 folders.
import type { Page } from '@playwright/test';
import { numbered } from '../support/chat';
import { test } from '../support/fixtures';
import { importChats, type Seed } from '../support/folders';

const OPENINGS = 15;

declare const window: { opened: Promise<number> };

/** Runs in the page. Times the first paint that has both the reply and the chat's line in the sidebar. */
function instrument() {
  window.opened = new Promise((done) => {
    const isOpen = () =>
      document.querySelector('article [data-text]') && document.querySelector('nav li [aria-current]');
    // A timer set during a frame fires once that frame is painted.
    const check = () => (isOpen() ? setTimeout(() => done(performance.now())) : requestAnimationFrame(check));
    requestAnimationFrame(check);
  });
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

test('many chats in folders', async ({ server, otherDevice }) => {
  test.setTimeout(600_000);
  const loose = numbered('Chat ', 50).map((title) => ({ title }));
  const filed = numbered('Filed ', 5000).map((title, n) => ({ title, folder: `Folder ${n % 200}` }));
  const histories: Record<string, Seed[]> = {
    '50 chats': loose,
    '5,000 in 200 folders': filed,
    // The longest sidebar: the open chat's folder, and a full page of other chats under the folders.
    'The same, and 50 in none': [...filed, ...loose],
  };

  const cases: { name: string; page: Page; times: number[] }[] = [];
  for (const [name, chats] of Object.entries(histories)) {
    const user = await server.addUser(`User${cases.length}`);
    await importChats(user, chats);
    const { items } = await user.send('/api/chat/sessions', {});
    const page = await otherDevice(`/c/${items[0].id}`, { user });
    await page.locator('nav li [aria-current]').waitFor();
    await page.addInitScript(instrument);
    cases.push({ name, page, times: [] });
  }
  // They take turns, so that a busy moment of the machine costs all of them alike.
  for (let run = 0; run < OPENINGS; run++) {
    for (const { page, times } of cases) {
      await page.reload();
      times.push(await page.evaluate(() => window.opened));
    }
  }

  const base = median(cases[0].times);
  console.table(
    cases.map(({ name, times }) => ({
      history: name,
      'opens, median ms': Math.round(median(times)),
      ratio: Number((median(times) / base).toFixed(2)),
    })),
  );
});
