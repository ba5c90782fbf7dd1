import type { Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';
import { Mailbox } from '../support/mailbox';

async function signIn(page: Page, password: string) {
  await page.getByLabel('Email').fill(OWNER.email);
  await page.getByLabel('Password').fill(password);
  await page.getByLabel('Password').press('Enter');
}

async function signOutEverywhere(page: Page) {
  await page.goto('/settings/account');
  await page.getByRole('button', { name: 'Sign out everywhere' }).click();
  await expect(page).toHaveURL('/signin');
}

test('signing in names what went wrong, then leads to the page that was asked for', async ({
  page,
  server,
}) => {
  await page.goto('/settings/workspaces');
  await expect(page).toHaveURL('/signin');
  await expect(page.getByLabel('Email')).toBeFocused();
  await signIn(page, 'not the password');
  await expect(page.getByRole('alert')).toHaveText('The email or the password is wrong.');
  await expect(page.getByRole('button')).toHaveText(['Sign in']);
  await expectAccessible(page);

  await server.kill();
  await signIn(page, OWNER.password);
  await expect(page.getByRole('alert')).toHaveText('The server cannot be reached.');

  await server.start();
  await signIn(page, OWNER.password);
  await expect(page).toHaveURL('/settings/workspaces');
  await expect(page.getByRole('heading', { name: 'Workspaces' })).toBeVisible();
});

test.describe('with single sign-on', () => {
  test.use({
    settings: {
      CHATKEEP_SSO_DOMAINS: 'acme.test',
      CHATKEEP_SSO_GROUPS_CLAIM: 'groups',
      CHATKEEP_SSO_SCOPES: 'groups',
    },
  });

  test('a colleague gets an account and groups, and a stranger nothing', async ({
    page,
    server,
    owner,
    signOnAs,
  }) => {
    await signOnAs([
      { email: 'stranger@example.com' },
      { email: 'ann@acme.test', groups: ['Sales'] },
      { email: OWNER.email },
      { email: OWNER.email },
    ]);
    const superuser = await server.client(OWNER, '_superusers');
    await page.goto('/settings/account');
    const button = page.getByRole('button', { name: 'Continue with Acme' });

    await button.click();
    await expect(page.getByRole('alert')).toContainText('There is no account for this email');
    expect(await owner.collection('users').getFullList()).toHaveLength(1);
    await expectAccessible(page);

    await button.click();
    await expect(page.getByText('Signed in as ann@acme.test')).toBeVisible();
    const groups = await owner.collection('groups').getFullList({ expand: 'members' });
    expect(groups).toMatchObject([{ name: 'Sales', expand: { members: [{ email: 'ann@acme.test' }] } }]);

    await signOutEverywhere(page);
    await button.click();
    await expect(page.getByRole('button', { name: `Account: ${OWNER.email}` })).toBeVisible();
    await expect(server.client(), 'the password still works').resolves.toBeDefined();

    await superuser.collections.update('users', { mfa: { enabled: true } });
    await signOutEverywhere(page);
    await signIn(page, OWNER.password);
    await expect(page.getByRole('main').getByRole('button')).toHaveText(['Continue with Acme', 'Start over']);
    await button.click();
    await expect(page.getByRole('button', { name: `Account: ${OWNER.email}` })).toBeVisible();
  });
});

test('a mailed code signs in, alone or as the second factor', async ({ page, server }) => {
  const mailbox = new Mailbox();
  const superuser = await server.client(OWNER, '_superusers');
  await superuser.settings.update({ smtp: await mailbox.start() });
  await superuser.collections.update('users', { otp: { enabled: true } });
  const account = page.getByRole('button', { name: `Account: ${OWNER.email}` });

  async function enter(code: string) {
    await page.getByLabel('Code').fill(code);
    await page.getByLabel('Code').press('Enter');
  }
  async function nextCode() {
    await expect.poll(() => mailbox.codes).toHaveLength(1);
    return mailbox.codes.pop()!;
  }

  await page.goto('/signin');
  await page.getByRole('button', { name: 'Use a mailed code instead' }).click();
  await page.getByLabel('Email').fill(OWNER.email);
  await page.getByRole('button', { name: 'Mail me a code' }).click();
  await expect(page.getByLabel('Code')).toBeFocused();
  await enter('123');
  await expect(page.getByRole('alert')).toHaveText('This code is wrong, or has expired.');
  await enter(` ${await nextCode()} `);
  await expect(account).toBeVisible();

  await superuser.collections.update('users', { mfa: { enabled: true } });
  await signOutEverywhere(page);
  await signIn(page, OWNER.password);
  await expect(page.getByText('One more step')).toBeVisible();
  const late = await nextCode();
  await expectAccessible(page);

  const { id } = await superuser.collection('_mfas').getFirstListItem('');
  await superuser.collection('_mfas').delete(id);
  await enter(late);
  await expect(page.getByRole('alert')).toContainText('The first step has expired');
  await signIn(page, OWNER.password);
  await enter(await nextCode());
  await expect(account).toBeVisible();
  mailbox.stop();
});

test('a new password leads through the second factor, even if its answer is lost', async ({
  page,
  server,
  visit,
}) => {
  const mailbox = new Mailbox();
  await visit('/settings/account');
  const superuser = await server.client(OWNER, '_superusers');
  await superuser.settings.update({ smtp: await mailbox.start() });
  await superuser.collections.update('users', { otp: { enabled: true }, mfa: { enabled: true } });

  for (const [before, after, isLost] of [
    [OWNER.password, 'a second password', false],
    ['a second password', 'a third password', true],
  ] as const) {
    if (isLost) {
      await page.route('**/users/records/*', (route) => route.fetch().then(() => route.abort()), {
        times: 1,
      });
    }
    await page.getByLabel('Current password').fill(before);
    await page.getByLabel('New password').fill(after);
    await page.getByRole('button', { name: 'Change password' }).click();
    await expect(page.getByText('Password changed')).toBeVisible();
    await expect(page).toHaveURL('/signin');
    await signIn(page, after);
    await expect.poll(() => mailbox.codes).toHaveLength(1);
    await page.getByLabel('Code').fill(mailbox.codes.pop()!);
    await page.getByLabel('Code').press('Enter');
    await expect(page).toHaveURL('/settings/account');
  }
  mailbox.stop();
});
