import { expectAccessible } from '../support/accessibility';
import { expect, test } from '../support/fixtures';
import { button, composer, seedChat, lastReply, lastReplyText, numbered, say } from '../support/chat';
import { downloadBy } from '../support/download';
import { onLan } from '../support/network';

test('of prices, formulas and a shell variable, only the formulas are typeset', async ({
  page,
  model,
  visit,
}) => {
  model.script('Sums', 'From $2bn to $4bn, $x^2$, \\(a\\), and `$HOME` in code.');
  await visit();
  await say(page, 'Sums');

  await expect(lastReplyText(page).locator('.katex annotation')).toHaveText(['x^2', 'a']);
  await expect(lastReplyText(page)).toContainText('From $2bn to $4bn,');
  await expect(lastReplyText(page).locator('code')).toHaveText('$HOME');
});

test('in a right-to-left reply, code still reads left to right', async ({ page, model, owner, visit }) => {
  model.script('Show', 'שלום\n\n```\nprint(1);\n```');
  await visit(`/c/${await seedChat(owner, {}, 'Show')}`);
  await expect(lastReplyText(page).locator('p')).toHaveCSS('direction', 'rtl');
  await expect(lastReplyText(page).locator('pre')).toHaveCSS('direction', 'ltr');
});

test('tables, lists and coloured code show, and code is copied on plain HTTP', async ({
  page,
  model,
  server,
  visit,
}) => {
  const code = '// a <b> & c\nconst answer: number = twice(21) + "!";';
  const table = '| Item | Cost |\n|---|--:|\n| Tea<br>green | 3 |';
  model.script(
    'Show',
    `# Plan\n\n${table}\n\n- [x] boil\n\n> [Hot](https://example.com)\n\n\`\`\`ts\n${code}\n\`\`\`\n\n$$\\sum_i i$$`,
  );
  await visit('/', { origin: onLan(server.url) });
  await say(page, 'Show');

  await expect(lastReplyText(page).getByRole('cell', { name: '3' })).toHaveCSS('text-align', 'right');
  await expect(lastReplyText(page).getByRole('checkbox')).toBeChecked();
  await expect(lastReplyText(page).locator('.hljs-keyword')).toHaveText('const');
  await expect(lastReplyText(page).locator('.katex-display')).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Copy code' }).click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  await composer(page).press('ControlOrMeta+V');
  await expect(composer(page)).toHaveValue(code);
});

test('Copy stays in view on long code, and code and a table are saved as files', async ({
  page,
  model,
  owner,
  visit,
}) => {
  const code = ['# tools/brew.py', ...numbered('cups += ', 120)].join('\n');
  const table = '| Tee | Preis |\n|---|--:|\n| Grün, **lose** | -3 |\n| =1+1 | 4 |';
  model.script('Show', `${table}\n\n\`\`\`python\n${code}\n\`\`\``);
  await visit(`/c/${await seedChat(owner, {}, 'Show')}`);

  await expect(lastReplyText(page).getByText('120')).toBeInViewport();
  await expect(button(page, 'Copy code')).toBeInViewport({ ratio: 1 });
  expect(await downloadBy(button(page, 'Download code'))).toEqual({ name: 'brew.py', text: `${code}\n` });
  expect(await downloadBy(button(page, 'Download as CSV'))).toEqual({
    name: 'table.csv',
    text: '\ufeffTee,Preis\r\n"Grün, lose",-3\r\n\'=1+1,4\r\n',
  });
});

test('hostile output runs nothing, and loads an image only when asked', async ({
  page,
  model,
  faultyProxy,
  visit,
}) => {
  // The proxy is another origin that records its requests.
  const elsewhere = faultyProxy.url;
  const html = `<script>alert(1)</script> <img src="${elsewhere}/tag" onerror="alert(1)"> <iframe src="${elsewhere}">`;
  const hostile = [
    html,
    `<style>@import "${elsewhere}/style";</style>`,
    '[a](javascript:alert(1)) [b](JaVa&#x53;cript&colon;alert(1)) [c](data:text/html,x) <vbscript:alert(1)>',
    `$\\href{javascript:alert(1)}{d}$ $\\includegraphics{${elsewhere}/tex}$ $\\nosuch<img src=x>$ $x^2$`,
    '```html"><img/src=x>\n</code><img src=x>\n```',
    '```html\n</code><img src=x>\n```',
    `![local](/api/health) ![logo](${elsewhere}/logo.svg?secret=1)`,
    '[safe](https://example.com)',
  ];
  model.script(html, hostile.join('\n\n'), { wordMs: 10 });
  const dialogs: string[] = [];
  page.on('dialog', (dialog) => dialogs.push(dialog.message()));
  await visit();
  await say(page, html);

  await expect(lastReply(page)).toHaveAttribute('data-status', 'completed');
  await expect(lastReplyText(page).locator('.katex')).toHaveCount(1);
  await expect(lastReplyText(page).locator('.formula code')).toContainText([
    'href',
    'includegraphics',
    'nosuch',
  ]);
  await expect(lastReplyText(page).locator('.hljs-tag')).not.toHaveCount(0);
  await expect(lastReplyText(page)).toContainText(html);
  await expect(page.getByRole('article').locator('script, style, iframe, img')).toHaveCount(0);
  await expect(lastReplyText(page).getByRole('link', { name: 'safe' })).toBeVisible();
  await expect(lastReplyText(page).locator('[href]:not([href^=http])')).toHaveCount(0);
  expect([dialogs, faultyProxy.requests]).toEqual([[], []]);

  await page.getByRole('button', { name: `Load image from ${new URL(elsewhere).host}: logo` }).click();
  await expect(page.getByRole('img', { name: 'logo' })).toHaveJSProperty('complete', true);
  expect(faultyProxy.requests).toEqual(['GET /logo.svg?secret=1']);
});

test('a seam is marked where the reply was resumed, inside intact Markdown', async ({
  page,
  model,
  server,
  visit,
}) => {
  const reply = model.script('Go', '😀😀 Some **very bold words** here.', { gated: true });
  await visit();
  await say(page, 'Go');
  reply.release('very');
  await expect(lastReplyText(page).locator('strong')).toHaveText('very');

  await server.restart();
  reply.finish();
  const bold = lastReplyText(page).locator('strong');
  await expect(bold.getByRole('img', { name: 'The reply was resumed here' })).toBeVisible();
  await expect(bold.locator('> *')).toHaveText(['very', '', 'bold words']);
  await expect(lastReplyText(page)).toHaveText('😀😀 Some very bold words here.');
});

test('absurd Markdown is still shown', async ({ page, model, owner, visit }) => {
  model.script('Nest', `${'>'.repeat(10_000)} deep`);
  await visit(`/c/${await seedChat(owner, {}, 'Nest')}`);
  await expect(lastReplyText(page)).toContainText('deep');
});
