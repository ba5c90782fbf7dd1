import type { Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { OWNER } from './chatkeep';
import { test as base } from './fixtures';

export { expect } from './fixtures';

export interface History {
  ann: PocketBase;
  /** Writes one of Ann's chats as a superuser can, and gives the ids of the chat and its messages. */
  write: (chat: object, ...messages: object[]) => Promise<{ id: string; messages: string[] }>;
}

export const test = base.extend<{ history: History }>({
  history: async ({ server }, use) => {
    const [root, ann] = [await server.client(OWNER, '_superusers'), await server.addUser('Ann')];
    await use({
      ann,
      async write(chat, ...messages) {
        const { id } = await root
          .collection('sessions')
          .create({ owner: ann.authStore.record!.id, channel: 'web', ...chat });
        const ids = [];
        for (const message of messages)
          ids.push((await root.collection('messages').create({ session: id, ...message })).id);
        return { id, messages: ids };
      },
    });
  },
});

export const user = (content: string) => ({ role: 'user', content });
export const reply = (content: string, more = {}) => ({
  role: 'assistant',
  status: 'completed',
  content,
  ...more,
});
export const rows = (page: Page) => page.getByRole('list', { name: 'Chats' }).getByRole('link');
