import type { TranscriptItem } from '../lib/api';
import { sync } from '../sync';
import { furthest, isUnfinished } from '../sync/records';
import type { Reply } from '../sync/replies.svelte';

export interface LiveReply {
  readonly streaming: boolean;
  readonly text: string;
  readonly reasoning: string;
  /** Why nothing is arriving. */
  readonly notice: string;
}

/** A reply's text, which grows for as long as the reply is written and the calling component is mounted. */
export function useLiveReply(item: () => TranscriptItem): LiveReply {
  const id = $derived(item().id);
  const streaming = $derived(isUnfinished(item()));
  let reply = $state.raw<Reply>();

  $effect.pre(() => {
    if (!streaming) return;
    const [task, replies] = [id, sync.replies];
    reply = replies.follow(task);
    return () => {
      reply = undefined;
      replies.unfollow(task);
    };
  });

  const text = $derived(furthest(item().content, reply?.text ?? ''));
  const reasoning = $derived(furthest(item().reasoning, reply?.reasoning ?? ''));

  return {
    get streaming() {
      return streaming;
    },
    get text() {
      return text;
    },
    get reasoning() {
      return reasoning;
    },
    get notice() {
      return reply?.notice ?? '';
    },
  };
}
