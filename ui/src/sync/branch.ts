import type { Transcript, TranscriptItem } from '../lib/api';

/** An unbroken run of one branch's messages, with the cursors that lead past its ends. */
export type Span = Omit<Transcript, 'session'>;

/**
 * Lays the newest messages over the held ones, keeping the older pages that were loaded.
 * Gives nothing when the two do not touch, since then there may be a gap between them.
 */
export function joinTail(held: Span, tail: Span): Span | undefined {
  if (!tail.nextCursor) return tail;
  // A message has one line of ancestors, so all that is held before it belongs to the tail's branch too.
  const at = held.items.findIndex((item) => item.id === tail.items[0]?.id);
  if (at < 0) return undefined;
  return { items: [...held.items.slice(0, at), ...tail.items], nextCursor: held.nextCursor, newerCursor: '' };
}

/** The version among the `held` messages that has given way to a sibling in the `next` ones, if any has. */
export function versionLeft(held: TranscriptItem[], next: TranscriptItem[]): string | undefined {
  const childOf = new Map(next.map(({ parent, id }) => [parent, id]));
  return held.find(({ parent, id }) => (childOf.get(parent) ?? id) !== id)?.id;
}
