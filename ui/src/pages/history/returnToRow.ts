import type { Attachment } from 'svelte/attachments';
import { on } from 'svelte/events';
import { router } from '../../lib/router.svelte';

/** The row that the reader left a list by. */
interface LeftRow {
  id?: string;
  /** Stands in when the chat has left the list. */
  index: number;
  /** Where it was on the screen. */
  top: number;
}

/** For a list whose rows have `data-row`, once it is loaded: Back puts the row that was opened where it was. */
export const returnToRow: Attachment<HTMLElement> = (list) => {
  const rows = () => [...list.querySelectorAll<HTMLElement>('[data-row]')];

  const left = router.takeNote<LeftRow>('row');
  const row = left && (rows().find(({ dataset }) => dataset.row === left.id) ?? rows()[left.index]);
  if (row) {
    scrollerOf(list)?.scrollBy(0, row.getBoundingClientRect().top - left.top);
    row.querySelector('a')?.focus({ preventScroll: true });
  }

  return on(list, 'click', (event) => {
    const row = (event.target as Element).closest<HTMLElement>('[data-row]');
    if (!row) return;
    const { top } = row.getBoundingClientRect();
    router.leaveNote('row', { id: row.dataset.row, index: rows().indexOf(row), top } satisfies LeftRow);
  });
};

function scrollerOf(element: Element): Element | null {
  const parent = element.parentElement;
  return parent && getComputedStyle(parent).overflowY !== 'auto' ? scrollerOf(parent) : parent;
}
