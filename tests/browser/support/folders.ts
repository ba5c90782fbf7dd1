import type PocketBase from 'pocketbase';

export interface Seed {
  title: string;
  folder?: string;
}

/** Gives a user many chats in one request, newest first and a minute apart, as an import of Chatkeep's own format. */
export async function importChats(user: PocketBase, chats: Seed[]): Promise<void> {
  const entries = chats.map(({ title, folder }, n) => {
    const sentAt = new Date(Date.now() - (n + 1) * 60_000);
    return {
      format: 'chatkeep',
      version: 1,
      session: { id: title, title, ...(folder && { folder: { name: folder } }) },
      messages: [
        { id: 'prompt', role: 'user', content: `About ${title}`, sentAt },
        { id: 'reply', parent: 'prompt', role: 'assistant', content: 'Here is what I found.', sentAt },
      ],
    };
  });
  const body = new FormData();
  body.append('file', new File([JSON.stringify(entries)], 'chats.json'));
  await user.send('/api/chat/import', { method: 'POST', body });
}
