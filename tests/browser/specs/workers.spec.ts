import { expectAccessible } from '../support/accessibility';
import { expect, test } from '../support/fixtures';
import { clickSave, fillDialog, rowsOf, saveDialog } from '../support/settings';

test('an admin gives a provider a pool, and sees its workers', async ({ page, visit }) => {
  await visit('/admin/models');
  await page.getByRole('button', { name: 'Add provider' }).click();
  await page.getByText('Advanced').click();
  await fillDialog(page, { URL: '', 'Pool of workers': 'Two words' });
  await expect(page.getByLabel('API key')).toBeDisabled();
  await clickSave(page);
  await expect(page.getByRole('dialog')).toContainText('lower-case letters');
  await saveDialog(page, { 'Pool of workers': 'gpu' });
  await expect(rowsOf(page, 'Providers').filter({ hasText: 'Pool: gpu' })).toBeVisible();

  await page.getByRole('link', { name: 'Workers' }).click();
  await expect(page.getByText('set CHATKEEP_NATS_URL')).toBeVisible();
  await expect(rowsOf(page, 'gpu')).toHaveText([
    'No worker is connected. Start one with: chatkeep worker --pool gpu',
  ]);

  // The Go tests hold this answer to real workers, which need NATS.
  const worker = { version: 'v2.0.0', protocol: 1, running: 3, concurrency: 4, leaving: false, error: '' };
  const workers = [
    { ...worker, id: 'a', name: 'attic' },
    { ...worker, id: 'b', name: 'cellar', leaving: true },
    { ...worker, id: 'c', name: 'shed', protocol: 2, version: 'v3.0.0' },
    { ...worker, id: 'd', name: 'tower', error: 'The model at localhost:11434 is unreachable' },
  ];
  const json = { configured: true, error: '', protocol: 1, pools: [{ name: 'gpu', waiting: 7, workers }] };
  await page.route('**/api/chat/pools', (route) => route.fulfill({ json }));
  await expect(rowsOf(page, 'gpu')).toContainText([
    '3 of 4',
    'Finishing',
    'takes no calls',
    'is unreachable',
  ]);
  await expect(page.getByText('7 calls are waiting.')).toBeVisible();
  await expectAccessible(page);
});
