import { expect, type Locator, type Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { OWNER } from './chatkeep';

/** A page, or the quick-chat overlay in it. */
type Pane = Page | Locator;

export const composer = (pane: Pane) => pane.getByRole('textbox', { name: 'Message', exact: true });
export const button = (pane: Pane, name: string) => pane.getByRole('button', { name, exact: true });
export const sidebar = (page: Page) => page.getByRole('navigation', { name: 'Sidebar' });
export const quickChats = (page: Page) => page.getByRole('dialog', { name: 'Quick chats' });

export const prompts = (pane: Pane) => pane.locator('article[data-role=user] p');
export const replies = (pane: Pane) => pane.getByRole('article', { name: 'Reply' });
export const replyTexts = (pane: Pane) => replies(pane).locator('[data-text]');
export const lastReply = (pane: Pane) => replies(pane).last();
export const lastReplyText = (pane: Pane) => replyTexts(pane).last();
export const unsent = (pane: Pane) => pane.getByRole('article', { name: 'Unsent message' });

export const tabTitles = (page: Page) => page.getByRole('tab').locator('[data-title]');
export const toast = (page: Page, text: string) => page.locator('.toast').filter({ hasText: text });

export const chatId = (page: Page) => new URL(page.url()).pathname.replace('/c/', '');

export async function say(pane: Pane, text: string): Promise<void> {
  await composer(pane).fill(text);
  await composer(pane).press('Enter');
}

/** Waits until the newest reply has ended with exactly this text. */
export async function expectReply(pane: Pane, text: string, status = 'completed'): Promise<void> {
  await expect(lastReplyText(pane)).toHaveText(text);
  await expect(lastReply(pane)).toHaveAttribute('data-status', status);
}

export async function choose(page: Page, menu: string | RegExp, item: string): Promise<void> {
  await page.getByRole('button', { name: menu }).click();
  await page.getByRole('menu').getByText(item).first().click();
}

export async function openQuickChats(page: Page): Promise<Locator> {
  await expect(page.getByRole('main')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+j');
  await expect(composer(quickChats(page))).toBeVisible();
  return quickChats(page);
}

export async function signIn(page: Page, email = OWNER.email): Promise<void> {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(OWNER.password);
  await button(page, 'Sign in').click();
}

/** Sends each prompt through the API, and waits for its reply. */
export async function talk(user: PocketBase, session: string, ...texts: string[]): Promise<void> {
  for (const content of texts) {
    const { task } = await user.collection('messages').create({ session, content });
    await user.send(`/api/chat/tasks/${task}/status`, { query: { wait: 60 } });
  }
}

export async function seedChat(user: PocketBase, fields: object, ...texts: string[]): Promise<string> {
  const { id } = await user.collection('sessions').create(fields);
  await talk(user, id, ...texts);
  return id;
}

/** Adds an agent on the stand-in's provider. Its model has its name, so the stand-in's requests tell who was asked. */
export async function addAgent(admin: PocketBase, name: string, fields: object = {}): Promise<string> {
  const { provider } = await admin.collection('agents').getFirstListItem('default = true');
  return (await admin.collection('agents').create({ name, provider, model: name, ...fields })).id;
}

export const storedMessage = (user: PocketBase, content: string) =>
  user.collection('messages').getFirstListItem(user.filter('content = {:content}', { content }));

/** Edits a message through the API, and waits for the reply. */
export async function rewrite(user: PocketBase, old: string, content: string): Promise<void> {
  const { id: replaces, session } = await storedMessage(user, old);
  const { task } = await user.collection('messages').create({ session, content, replaces });
  await user.send(`/api/chat/tasks/${task}/status`, { query: { wait: 60 } });
}

export async function storedTitles(user: PocketBase): Promise<string[]> {
  const sessions = await user.collection('sessions').getFullList({ sort: 'title' });
  return sessions.map((session) => session.title);
}

export const numbered = (word: string, count: number) =>
  Array.from({ length: count }, (_, n) => `${word}${n + 1}`);
