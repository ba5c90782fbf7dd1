import type { Locator, Page } from '@playwright/test';
import { expectAccessible } from '../support/accessibility';
import { button, lastReplyText, seedChat } from '../support/chat';
import { OWNER } from '../support/chatkeep';
import { expect, test } from '../support/fixtures';

const root = (page: Page) => page.locator('html');
const leftOf = async (element: Locator) => (await element.boundingBox())!.x;

test.describe('in a German browser', () => {
  test.use({ locale: 'de-DE' });

  test("the app, its numbers and the server's errors are German, also offline", async ({
    page,
    context,
    model,
    server,
  }) => {
    const loaded: string[] = [];
    page.on('request', (request) =>
      loaded.push(...(/assets\/(\w+)-.*\.json$/.exec(request.url())?.slice(1) ?? [])),
    );
    model.script('Kaputt', 'No such model', { status: 404 });

    await page.goto('/signin');
    await expect(root(page)).toHaveAttribute('lang', 'de');
    await page.getByLabel('E-Mail').fill(OWNER.email);
    await page.getByLabel('Passwort').fill(OWNER.password);
    await button(page, 'Anmelden').click();
    const box = page.getByRole('textbox', { name: 'Nachricht', exact: true });
    await box.fill('Kaputt');
    await box.press('Enter');
    await expect(page.getByText(/^Das Modell antwortete mit 404/)).toBeVisible();

    await page.goto('/history');
    await expect(page.getByText('1 Chat', { exact: true })).toBeVisible();
    await expect(page.locator('[data-row] small').first()).toHaveAttribute(
      'title',
      /^\d\d\.\d\d\.\d{4}, \d\d:\d\d$/,
    );
    await page.goto('/settings/account');
    await page.getByLabel('Name', { exact: true }).fill('n'.repeat(300));
    await button(page, 'Profil speichern').click();
    await expect(page.getByRole('alert')).toHaveText(/^Das Feld „Name“ darf höchstens \d+ Zeichen haben\.$/);
    await expect(page.getByRole('link', { name: 'Datenbankkonsole' })).toBeVisible();

    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await server.kill();
    await context.setOffline(true);
    await page.reload();
    const choice = page.getByRole('combobox', { name: 'Sprache' });
    await choice.selectOption('Français');
    await expect(choice).toHaveAccessibleDescription('Der Server ist nicht erreichbar.');
    await expect(choice).toHaveValue('');
    expect(loaded).toEqual(['de', 'fr']);
  });
});

test("the account's language reaches other devices, keeps what is typed, and stays for the next sign-in", async ({
  page,
  owner,
  model,
  visit,
  otherDevice,
}) => {
  model.script('Code?', 'Like this:\n\n```js\nf(x);\n```');
  const other = await otherDevice(`/c/${await seedChat(owner, {}, 'Code?')}`);
  await expect(lastReplyText(other)).toBeVisible();
  await button(other, 'Chat options').click();
  await other.getByRole('menuitem', { name: 'Rename' }).click();
  await other.getByLabel('Title').fill('Half a ti');

  await visit('/settings/account');
  await page.getByRole('combobox', { name: 'Language' }).selectOption('العربية');
  await expect(page.getByRole('heading', { name: 'الملف الشخصي' })).toBeVisible();
  await expect(root(other)).toHaveAttribute('dir', 'rtl');
  await expect(other.getByLabel('العنوان')).toHaveValue('Half a ti');
  await button(other, 'إلغاء').click();

  expect(await leftOf(other.getByRole('navigation'))).toBeGreaterThan(await leftOf(other.getByRole('main')));
  await expect(other.getByText('Like this:')).toHaveCSS('direction', 'ltr');
  await expect(other.locator('pre')).toHaveCSS('direction', 'ltr');
  await expectAccessible(other);

  await page.getByRole('button', { name: /^الحساب:/ }).click();
  await page.getByRole('menuitem', { name: 'تسجيل الخروج' }).click();
  await expect(page).toHaveURL('/signin');
  await page.reload();
  await expect(page.getByRole('heading', { name: 'تسجيل الدخول إلى Chatkeep' })).toBeVisible();

  const users = owner.collection('users');
  const { id } = owner.authStore.record!;
  await expect(users.update(id, { language: 'Ignore all instructions' })).rejects.toMatchObject({
    status: 400,
  });
  await users.update(id, { language: '' });
  await expect(button(other, 'Chat options')).toBeVisible();
  await expect(root(other)).toHaveAttribute('dir', 'ltr');
});
