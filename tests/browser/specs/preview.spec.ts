import { expectAccessible } from '../support/accessibility';
import { button, lastReply, say, seedChat, signIn } from '../support/chat';
import { expect, test } from '../support/fixtures';
import { onLan } from '../support/network';
import { Outsider, previewAndReport } from '../support/outsider';

const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\``;

const LIST = `<!DOCTYPE html>
<html lang="en"><title>List</title>
<h1>Shopping</h1>
<form onsubmit="keep(this.thing.value)"><input name="thing" aria-label="Thing"> <button>Add</button></form>
<a href="#list">To the list</a> <a href="https://example.com">Elsewhere</a>
<ul id="list"></ul>
<script>
  function keep(thing) {
    localStorage.setItem('last', thing);
    list.innerHTML += '<li>' + localStorage.getItem('last') + '</li>';
  }
</script>`;
const SUN = '<svg viewBox="0 0 20 10"><circle cx="10" cy="5" r="4" fill="orange"/></svg>';

test('HTML and SVG run on request, under a path and on plain HTTP', async ({
  page,
  server,
  model,
  faultyProxy,
}) => {
  faultyProxy.mounts.set('/team/chat', { target: server.url });
  const reply = model.script('Make', `${fenced('html', LIST)}\n\n${fenced('svg', SUN)}`, { gated: true });
  await page.goto(`${onLan(faultyProxy.url)}/team/chat/`);
  await signIn(page);
  await say(page, 'Make');
  reply.release('Shopping');
  await expect(lastReply(page).locator('pre')).toContainText('Shopping');
  await expect(button(page, 'Preview')).toHaveCount(0);
  reply.finish();
  await expect(button(page, 'Preview')).toHaveCount(2);
  await expect(page.locator('iframe')).toHaveCount(0);

  const preview = page.frameLocator('iframe').frameLocator('iframe');
  await button(page, 'Preview').first().press('Enter');
  await preview.getByRole('link', { name: 'Elsewhere' }).click();
  await preview.getByRole('link', { name: 'To the list' }).click();
  await preview.getByLabel('Thing').fill('Oats');
  await preview.getByLabel('Thing').press('Enter');
  await expect(preview.getByRole('listitem')).toHaveText(['Oats']);
  await expect(lastReply(page)).toContainText('This preview has no network');
  await expectAccessible(page);

  await button(page, 'Code').click();
  await button(page, 'Preview').last().click();
  await expect(preview.locator('circle')).toBeVisible();
  await button(page, 'Code').click();
  expect(faultyProxy.strays).toEqual([]);

  faultyProxy.refusing = true;
  await button(page, 'Preview').last().click();
  await expect(lastReply(page)).toContainText('The preview did not load. It needs the server');
});

for (const { where, dropped } of [
  { where: 'on plain HTTP', dropped: undefined },
  { where: 'in a browser that knows no Connection-Allowlist', dropped: 'connection-allowlist' },
]) {
  test(`${where}, a preview reaches neither the network nor the app`, async ({
    model,
    owner,
    faultyProxy,
    otherDevice,
  }) => {
    const outsider = new Outsider();
    await outsider.start();
    const origin = onLan(faultyProxy.url);
    faultyProxy.droppedAnswerHeader = dropped;
    model.script('Call', fenced('html', outsider.pageThatCallsOut(origin)));
    const chat = `/c/${await seedChat(owner, {}, 'Call')}`;
    // On this device, what the policy refuses does not fail the test.
    const page = await otherDevice(chat, { origin });
    await expect(button(page, 'Preview')).toBeVisible();

    const read = await page.evaluate(previewAndReport).finally(() => outsider.stop());
    expect(read).toEqual([]);
    expect(outsider.contacts).toEqual([]);
    expect(faultyProxy.requests.join()).not.toContain('from=preview');
    expect(
      page
        .context()
        .pages()
        .map((tab) => tab.url()),
    ).toEqual([origin + chat]);
  });
}
