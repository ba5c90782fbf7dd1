import type { Page } from '@playwright/test';
import { expect, test } from '../support/fixtures';
import { seedChat, talk } from '../support/chat';
import { OWNER } from '../support/chatkeep';

async function openCollection(page: Page, name: string) {
  await page.goto('/_/');
  await page.getByLabel('Email').fill(OWNER.email);
  await page.getByLabel('Password').first().fill(OWNER.password);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name }).click();
}

test('PocketBase’s admin UI edits and deletes a chat', async ({ page, owner }) => {
  const id = await seedChat(owner, {}, 'First');
  await openCollection(page, 'sessions');

  await page.getByRole('cell', { name: 'First', exact: true }).click();
  await page.getByRole('textbox', { name: 'title' }).fill('Renamed');
  // The form sends every field back, also those that have changed since it opened.
  await talk(owner, id, 'Second');
  const { head } = await owner.collection('sessions').getOne(id);
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect
    .poll(() => owner.collection('sessions').getOne(id))
    .toMatchObject({ title: 'Renamed', head, messageCount: 4, preview: 'You said: Second' });

  await page.getByRole('cell', { name: 'Renamed' }).click();
  await page.getByRole('button', { name: 'More options' }).click();
  await page.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete record' }).click();
  await expect.poll(() => owner.collection('sessions').getFullList()).toEqual([]);
  expect(await owner.collection('messages').getFullList()).toEqual([]);
});

test('the admin UI keeps a provider’s secrets, but not for another URL', async ({ page, model, owner }) => {
  const providers = owner.collection('providers');
  const { id } = await providers.create({
    name: 'Hosted',
    url: model.url,
    key: 'sk-1',
    headers: { 'X-Team': 'blue' },
  });
  await openCollection(page, 'providers');
  await page.getByRole('cell', { name: 'Hosted', exact: true }).click();
  await page.getByRole('textbox', { name: 'url' }).fill(`${model.url}/other`);
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByText('Enter the key again').first()).toBeVisible();

  await page.getByRole('textbox', { name: 'url' }).fill(model.url);
  await page.getByRole('textbox', { name: /^\W*name/ }).fill('Renamed');
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect
    .poll(() => providers.getOne(id))
    .toMatchObject({ name: 'Renamed', hasKey: true, headerNames: ['X-Team'] });
});
