import { beforeEach, expect, test, vi } from 'vitest';
import { toasts } from '../../components/toast.svelte';
import { pb, type ChatChange, type Session } from '../../lib/api';
import { archiveChats } from './changeChats';

vi.mock('../../sync', () => ({ sync: { apply() {}, async refresh() {} } }));
vi.mock('../../lib/router.svelte', () => ({ router: {} }));

const chats = Array.from({ length: 1100 }, (_, n) => ({ id: `chat${n}`, archived: false }) as Session);
const messages = () => toasts.shown.map(({ message }) => message);

/** Stands in for the server, and gives the list of the requests that it has taken. */
function serve(requests = Infinity): ChatChange[][] {
  const taken: ChatChange[][] = [];
  vi.spyOn(pb, 'send').mockImplementation(async (_, { body }) => {
    if (taken.length === requests) throw new Error('No answer.');
    taken.push(body.changes);
    return { items: body.changes, refused: [] };
  });
  return taken;
}

beforeEach(() => toasts.shown.forEach(toasts.dismiss));

test('more chats than one request takes are all changed', async () => {
  const taken = serve();
  await archiveChats(chats, true);
  expect(taken.map(({ length }) => length)).toEqual([500, 500, 100]);
  expect(taken.flat()).toEqual(chats.map(({ id }) => ({ id, archived: true })));
  expect(messages()).toEqual(['1,100 chats archived']);
});

test('when a later request fails, the user hears of both parts, and can undo the first', async () => {
  serve(1);
  await archiveChats(chats, true);
  expect(messages()).toEqual(['600 chats were not changed: No answer.', '500 chats archived']);

  const taken = serve();
  toasts.act(toasts.shown[1]!);
  expect(taken).toEqual([chats.slice(0, 500).map(({ id }) => ({ id, archived: false }))]);
});
