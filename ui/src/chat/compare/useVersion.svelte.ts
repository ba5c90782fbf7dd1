import type { Transcript, TranscriptItem } from '../../lib/api';
import type { Conversation } from '../../sync/conversation.svelte';
import { useQuery } from '../../sync/query.svelte';

export interface LoadedVersion {
  readonly item: TranscriptItem | undefined;
  /** Why it could not be read, or "". */
  readonly error: string;
}

/** One version of a reply, kept current whether or not it is on the branch in view. */
export function useVersion(which: () => { conversation: Conversation; id: string }): LoadedVersion {
  const { conversation, id } = $derived(which());
  const query = useQuery<Transcript>(
    () => `/api/chat/sessions/${conversation.id}/transcript?around=${id}&limit=1`,
    () => 'mine',
  );
  const item = $derived(
    [...conversation.items, ...(query.data?.items ?? [])].find((other) => other.id === id),
  );

  return {
    get item() {
      return item;
    },
    get error() {
      return query.error;
    },
  };
}
