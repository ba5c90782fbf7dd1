import { expectAccessible } from '../support/accessibility';
import { button, lastReply, numbered, say, seedChat } from '../support/chat';
import { downloadBy } from '../support/download';
import { expect, test } from '../support/fixtures';
import { onLan } from '../support/network';

const mermaid = (source: string) => `\`\`\`mermaid\n${source}\n\`\`\``;
const TEA =
  'flowchart LR\n  accTitle: Making tea\n  Boil --> Steep{Strong?} -->|yes| Pour\n  Steep -->|no| Wait';

test('a diagram is drawn once its block has ended, in the theme’s colours', async ({
  page,
  model,
  server,
  visit,
}) => {
  const fetched: string[] = [];
  page
    .context()
    .on('request', (request) => request.url().includes('/diagrams/') && fetched.push(request.url()));
  const reply = model.script('Draw', `Like this:\n\n${mermaid(TEA)}\n\nEnjoy it.`, { gated: true });
  await visit();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await say(page, 'Draw');
  reply.release('Boil -->');
  await expect(lastReply(page).locator('pre')).toContainText('Boil -->');
  await expect(lastReply(page).locator('img, [role=note]')).toHaveCount(0);
  expect(fetched).toEqual([]);

  reply.release('Enjoy');
  const picture = lastReply(page).getByRole('img', { name: 'Making tea' });
  await expect(picture).toBeVisible();
  await expect(picture).not.toHaveJSProperty('naturalWidth', 0);
  await expect(lastReply(page).locator('pre')).toHaveCount(0);
  const drawn = await picture.elementHandle();
  const light = (await picture.getAttribute('src')) ?? '';
  reply.finish();
  await expect(lastReply(page)).toHaveAttribute('data-status', 'completed');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(picture).not.toHaveAttribute('src', light);
  expect(await drawn?.evaluate((image) => image.isConnected)).toBe(true);
  await expectAccessible(page);

  expect(await downloadBy(button(page, 'Download diagram'))).toEqual({
    name: 'diagram.svg',
    text: expect.stringMatching(/^<svg.*Strong\?/),
  });
  await button(page, 'Code').press('Enter');
  await expect(lastReply(page).locator('pre')).toHaveText(TEA);
  expect(await downloadBy(button(page, 'Download code'))).toEqual({ name: 'diagram.mmd', text: `${TEA}\n` });

  await server.kill();
  await page.reload();
  await expect(picture).toBeVisible();
});

test('a diagram that is broken, huge or not loaded shows its source, and none fetches anything', async ({
  page,
  model,
  owner,
  faultyProxy: proxy,
  visit,
}) => {
  const elsewhere = `${proxy.url}/from-diagram`;
  const sources = [
    'flowchart LR\n  A --> [',
    `flowchart LR\n${numbered('n', 600).join(' --> ')}`,
    `%%{init: {"securityLevel": "loose", "themeCSS": "* { background: url(${elsewhere}) }"}}%%
flowchart LR
  A["<img src='${elsewhere}' onerror='alert(1)'>"] --> B@{ img: "${elsewhere}" }
  click A "${elsewhere}"`,
  ];
  model.script('Draw', sources.map(mermaid).join('\n\n'));
  await visit(`/c/${await seedChat(owner, {}, 'Draw')}`, { origin: onLan(proxy.url) });

  await expect(lastReply(page).getByRole('note')).toHaveText([/has an error.* line 2/s, /too large to draw/]);
  await expect(lastReply(page).locator('pre')).toHaveText(sources.slice(0, 2));
  await expect(lastReply(page).getByRole('img', { name: 'Diagram' })).not.toHaveJSProperty('naturalWidth', 0);
  expect(proxy.requests.join()).not.toContain('from-diagram');
  expect((await downloadBy(button(page, 'Download diagram'))).text).not.toMatch(/href=|url\(http/);

  model.script('Share', mermaid('pie title Cups\n  "Tea": 3\n  "Coffee": 1'));
  await page.context().route('**/assets/diagrams/*', (route) => route.abort());
  await say(page, 'Share');
  await expect(lastReply(page)).toContainText('Coffee');
  await expect(lastReply(page).getByRole('note')).toContainText('The diagram did not load.');
  await expect(lastReply(page).locator('pre')).toContainText('Coffee');
  await page.context().unrouteAll();
  await button(page, 'Try again').click();
  await expect(lastReply(page).getByRole('img', { name: 'Diagram' })).toBeVisible();
});
