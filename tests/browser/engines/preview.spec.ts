import { Outsider, previewAndReport } from '../support/outsider';
import { expect, test } from './fixtures';

test('a diagram is drawn, and a preview reaches neither the network nor the app', async ({
  tab,
  model,
  faultyProxy,
}) => {
  const outsider = new Outsider();
  await outsider.start();
  const page = outsider.pageThatCallsOut(faultyProxy.url);
  model.script(
    'Show',
    `\`\`\`mermaid\nflowchart LR\n  Leaves --> Tea\n\`\`\`\n\n\`\`\`html\n${page}\n\`\`\``,
  );
  await tab.say('Show');
  await tab.expectReplies(expect.stringContaining('Preview'));
  await expect
    .poll(() =>
      tab.driver.evaluate(() => document.querySelector<HTMLImageElement>('article img')?.naturalWidth),
    )
    .toBeGreaterThan(0);

  const read = await tab.driver.evaluate(previewAndReport).finally(() => outsider.stop());
  expect(read).toEqual([]);
  expect(outsider.contacts).toEqual([]);
  expect(faultyProxy.requests.join()).not.toContain('from=preview');
});
