import { untrack } from 'svelte';
import { router } from '../lib/router.svelte';
import { sync } from '../sync';
import type { Conversation, ConversationOptions } from '../sync/conversation.svelte';

type Which = () => ConversationOptions & { id?: string };

/** Keeps a live view of the chat that `which` names, for as long as the calling component is mounted. */
export function useConversation(which: Which) {
  // Separate, so that the chat is opened again only when one of these values changes.
  const id = $derived(which().id);
  const tools = $derived(which().tools);
  let current = $state.raw<Conversation>();

  $effect.pre(() => {
    const [chat, options] = [id, { tools, around: untrack(which).around }];
    const opened = chat ? untrack(() => sync.open(chat, options)) : undefined;
    current = opened;
    return () => opened && sync.close(opened);
  });

  return {
    get current() {
      return current;
    },
  };
}

/** The same for a chat's own page, whose `?m=` names a message for as long as the reader is at it. */
export function usePageConversation(which: Which) {
  const view = useConversation(() => ({ ...which(), around: router.query.get('m') ?? undefined }));
  // For a moment after a navigation, the page still holds the chat before.
  const addressed = () => (router.path.endsWith(`/${view.current?.id}`) ? view.current : undefined);

  // Each navigation brings a new query, so a link works a second time too.
  let followed = router.query;
  $effect.pre(() => {
    if (followed === router.query) return;
    followed = router.query;
    const message = followed.get('m');
    untrack(() => (message ? addressed()?.goTo({ message, linked: true }) : addressed()?.toLatest()));
  });

  $effect(() => {
    const spot = view.current?.spot;
    const message = spot?.linked ? spot.message : null;
    untrack(() => {
      if (!addressed() || message === router.query.get('m')) return;
      router.setQuery('m', message);
      router.setQuery('mark', null);
      followed = router.query;
    });
  });

  return view;
}
