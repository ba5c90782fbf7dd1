import { untrack } from 'svelte';
import { sync } from '.';
import { errorMessage, statusOf } from '../lib/api';
import { coalesce } from './coalesce';
import { fetchRecords, read } from './requests';

/** However busy the server is, its changes have an answer read no more often than this. */
const pause = 700;

/**
 * What keeps an answer current: changes to what is the user's own (chats, workspaces, agents), changes to
 * everyone's chats, or a poll every so many milliseconds. The first two also read again at each heartbeat.
 */
type Follow = () => 'mine' | 'all' | number | undefined;

export interface Query<T> {
  /** The old answer stays until the new one is there. */
  readonly data: T | undefined;
  /** Why the last read failed, or "". */
  readonly error: string;
  /** The answer on hand is not yet the one asked for. */
  readonly loading: boolean;
  /** Reads again, as after a write. It never rejects. */
  reload: () => Promise<void>;
}

/**
 * The one way for a component to show the server's data: the answer to a GET request, read again whenever `path`
 * changes, for as long as the component is mounted. A read that got no answer is repeated once the server is back.
 */
export function useQuery<T>(path: () => string | undefined, follow?: Follow): Query<T> {
  return useAnswer(path, (path, signal) => read<T>(path, { signal }), follow);
}

/** `useQuery` for all the records of a collection, oldest first. */
export function useRecords<T>(collection: string, follow?: Follow): Query<T[]> {
  return useAnswer(() => collection, fetchRecords<T>, follow);
}

function useAnswer<T>(
  key: () => string | undefined,
  load: (key: string, signal: AbortSignal) => Promise<T>,
  follow?: Follow,
): Query<T> {
  let state = $state.raw<{ key?: string; data?: T; error?: string; unanswered?: boolean }>({});
  const wanted = $derived(key());
  const following = $derived(follow?.() ?? (state.unanswered ? 'mine' : undefined));
  let reload = async () => {};

  $effect(() => {
    const key = wanted;
    if (!key) return void (state = {});
    const left = new AbortController();
    reload = coalesce(async () => {
      const answer = await load(key, left.signal).then(
        (data) => ({ data }),
        (error) => ({
          data: state.key === key ? state.data : undefined,
          error: errorMessage(error),
          unanswered: statusOf(error) === 0,
        }),
      );
      if (!left.signal.aborted) state = { key, ...answer };
    });
    untrack(reload);
    return () => left.abort();
  });

  const reloadAndPause = coalesce(async () => {
    await reload();
    await new Promise((resume) => setTimeout(resume, pause));
  });

  $effect(() => {
    if (!following) return;
    if (typeof following === 'string')
      return sync.watch({ all: following === 'all', onChange: reloadAndPause });
    const timer = setInterval(() => document.hidden || reload(), following);
    return () => clearInterval(timer);
  });

  return {
    get data() {
      return state.data;
    },
    get error() {
      return state.error ?? '';
    },
    get loading() {
      return state.key !== wanted;
    },
    reload: () => reload(),
  };
}
