import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expectAccessible } from '../support/accessibility';
import { sidebar } from '../support/chat';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { close, listen } from '../support/network';

test('admins see a failed scheduled backup until one succeeds', async ({
  page,
  visit,
  otherDevice,
  server,
  owner,
}) => {
  const root = await server.client(OWNER, '_superusers');
  const refusingBucket = createServer((request, response) => {
    request.resume().on('end', () => response.writeHead(403).end());
  });
  const endpoint = await listen(refusingBucket);
  const s3 = { enabled: true, endpoint, bucket: 'b', region: 'r', accessKey: 'k', secret: 's' };
  await root.settings.update({ backups: { cron: '0 0 1 1 *', s3: { ...s3, forcePathStyle: true } } });
  await root.crons.run('__pbAutoBackup__');
  await expect.poll(async () => (await owner.send('/api/chat/backups/status', {})).failure).toBeTruthy();
  await close(refusingBucket);

  await visit('/');
  const warning = page.getByRole('alert').filter({ hasText: 'The scheduled backup failed' });
  await warning.getByText('The scheduled backup failed').click();
  await expect(warning.getByText('upload to S3')).toBeVisible();
  await expectAccessible(page);

  const member = await otherDevice('/', { user: await server.addUser('Ann') });
  await expect(sidebar(member)).toBeVisible();
  await expect(member.getByText('backup')).toHaveCount(0);

  await root.settings.update({ backups: { s3: { enabled: false } } });
  await root.backups.create('good.zip');
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await expect(warning).toHaveCount(0);
});

test('admins see why a restore was refused', async ({ page, visit, server, owner }) => {
  const root = await server.client(OWNER, '_superusers');
  await mkdir(join(server.dir, 'backups'), { recursive: true });
  await writeFile(join(server.dir, 'backups', 'bad.zip'), 'Not an archive');
  await root.backups.restore('bad.zip');
  const status = () => owner.send('/api/chat/backups/status', {});
  await expect.poll(async () => (await status()).restoreFailure).toBeTruthy();

  await visit('/');
  await page.getByRole('alert').getByText('failed, and nothing was changed').click();
  await expect(page.getByText(/Cause: bad\.zip/)).toBeVisible();
});
