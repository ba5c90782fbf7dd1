import { createHmac } from 'node:crypto';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { expectAccessible } from '../support/accessibility';
import { expect, test as base } from '../support/fixtures';
import { close, listen } from '../support/network';
import { clickSave, deleteRow, fillDialog, rowsOf, saveDialog } from '../support/settings';

interface Receiver {
  url: string;
  status: number;
  requests: { headers: IncomingHttpHeaders; body: string }[];
}

const test = base.extend<{ receiver: Receiver }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  receiver: async ({}, use) => {
    const receiver: Receiver = { url: '', status: 200, requests: [] };
    const server = createServer(async (request, response) => {
      receiver.requests.push({ headers: request.headers, body: await text(request) });
      response.writeHead(receiver.status, { 'Retry-After': '3600' }).end();
    });
    receiver.url = await listen(server);
    await use(receiver);
    await close(server);
  },
});

test.use({ settings: { CHATKEEP_OUTBOUND_ALLOW: '127.0.0.1/32' } });

test('an admin adds a webhook, sees a delivery fail and sends it again', async ({
  page,
  owner,
  receiver,
  visit,
}) => {
  const dialog = page.getByRole('dialog');
  const name = `${new URL(receiver.url).host}/hook`;
  async function takeSecret() {
    const secret = await dialog.getByRole('textbox', { name: 'Secret' }).inputValue();
    await dialog.getByRole('button', { name: 'Close' }).click();
    return secret;
  }
  function expectSigned(secret: string) {
    const { headers, body } = receiver.requests.at(-1)!;
    const mac = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'));
    mac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
    expect(headers['webhook-signature']).toBe(`v1,${mac.digest('base64')}`);
  }

  await visit('/admin/webhooks');
  await page.getByRole('button', { name: 'Add webhook' }).click();
  await fillDialog(page, { URL: `${receiver.url}/hook?token=1` });
  await dialog.getByLabel('A reply has ended').uncheck();
  await clickSave(page);
  await expect(dialog.getByRole('alert')).toHaveText('Choose at least one event.');
  await expectAccessible(page);
  await dialog.getByLabel('A reply has ended').check();
  await clickSave(page);
  await expect(dialog).toContainText('Copy it now');
  const secret = await takeSecret();

  receiver.status = 503;
  const { task } = await owner.collection('messages').create({ content: 'Hello' });
  const delivery = rowsOf(page, 'Deliveries');
  await expect(delivery).toContainText('The receiver answered 503 Service Unavailable.');
  await expect(delivery).toContainText(`${name} · 1 attempt · next attempt in`);
  await delivery.getByText('Request').click();
  await expect(delivery.getByText(task)).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('button', { name: `Edit ${name}` }).click();
  await dialog.getByLabel('Someone has rated').check();
  await saveDialog(page);
  await expect(rowsOf(page, 'Webhooks')).toContainText('reply.finished, feedback.created');
  receiver.status = 204;
  await delivery.getByRole('button', { name: 'Send now' }).click();
  await expect(delivery).toContainText('Delivered');
  expectSigned(secret);

  await page.getByRole('button', { name: `Edit ${name}` }).click();
  await dialog.getByLabel('Make a new secret').check();
  await clickSave(page);
  await expect(dialog).toContainText('Copy it now');
  const replaced = await takeSecret();
  await delivery.getByRole('button', { name: 'Send again' }).click();
  await expect(delivery).toContainText('3 attempts');
  expect(replaced).not.toBe(secret);
  expectSigned(replaced);

  await page.getByLabel('Status').selectOption('Failed');
  await expect(delivery).toHaveText('None.');
  await deleteRow(page, name);
  await expect(page.getByRole('region', { name: 'Deliveries' })).toBeHidden();
});
