const DETACH_PX = 3;
const REATTACH_PX = 60;

export interface StickToBottomOptions {
  /** Selects the rows of `content`, one of which is held in place while the reader is not following. */
  rows: string;
  onFollowingChange?: (following: boolean) => void;
}

/**
 * Owns a transcript's scroll position. While following, it keeps the end in view as the content grows. Once the
 * reader scrolls up or selects text, it keeps their line where it is, whatever is added or resized above it,
 * so prepending older messages needs no call.
 *
 * It tells the reader's scrolling from its own by position alone: whatever moved since its last look was the reader.
 */
export class StickToBottom {
  readonly #scroller: HTMLElement;
  readonly #content: HTMLElement;
  readonly #options: StickToBottomOptions;
  readonly #resizes = new ResizeObserver(() => this.#update());
  readonly #listeners = new AbortController();

  #following = true;
  #top = 0;
  #end = 0;
  #climbed = 0;
  #anchor?: { row: Element; offset: number };

  constructor(scroller: HTMLElement, content: HTMLElement, options: StickToBottomOptions) {
    this.#scroller = scroller;
    this.#content = content;
    this.#options = options;
    // The browser's own anchoring is missing in Safari and off at the very top, just where older messages arrive.
    scroller.style.overflowAnchor = 'none';

    const { signal } = this.#listeners;
    scroller.addEventListener('scroll', () => this.#update(), { passive: true, signal });
    document.addEventListener('selectionchange', () => this.#onSelection(), { signal });
    this.#resizes.observe(scroller);
    this.#resizes.observe(content);
    this.toBottom();
  }

  get following(): boolean {
    return this.#following;
  }

  /** Jumps to the end and follows from there: on opening a chat, on sending, and for a "latest" button. */
  toBottom(): void {
    this.#setFollowing(true);
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#remember();
  }

  /** Stops following and centres a row, such as a search result. Of a tall one, it shows the start. */
  reveal(row: Element): void {
    this.#setFollowing(false);
    row.scrollIntoView({ block: row.clientHeight > this.#scroller.clientHeight ? 'start' : 'center' });
    this.#remember();
  }

  /** Scrolls no further than it takes to show a row that has just grown. That may end the following. */
  keepInView(row: Element): void {
    this.#update();
    row.scrollIntoView({ block: 'nearest' });
    this.#update();
  }

  /** Stops following and centres some words, in a code block or table that scrolls sideways too. */
  revealText(range: Range): void {
    this.#setFollowing(false);
    let box = range.startContainer.parentElement;
    for (; box && box !== this.#scroller; box = box.parentElement) {
      const [text, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
      if (text.right > frame.right) box.scrollLeft += text.left - (frame.left + frame.right) / 2;
    }
    const middle = this.#scroller.getBoundingClientRect().top + this.#scroller.clientHeight / 2;
    this.#scroller.scrollTop += range.getBoundingClientRect().top - middle;
    this.#remember();
  }

  /** Puts an element back where it was on the screen before the rows changed. */
  hold(element: Element, screenTop: number): void {
    this.#scroller.scrollTop += element.getBoundingClientRect().top - screenTop;
    const { top, end } = this.#measure();
    this.#setFollowing(end - top <= DETACH_PX);
    this.#remember();
  }

  destroy(): void {
    this.#resizes.disconnect();
    this.#listeners.abort();
  }

  #update(): void {
    const { top, end } = this.#measure();
    // Content that shrinks drags the position up with it, which is not the reader's doing.
    const moved = top - Math.min(this.#top, end);
    if (moved < 0) {
      this.#climbed -= moved;
      if (this.#climbed > DETACH_PX) this.#setFollowing(false);
    } else if (moved > 0) {
      this.#climbed = 0;
      // The reader aimed at the end that they saw, which may have moved on since.
      if (Math.min(end, this.#end) - top <= REATTACH_PX && !this.#hasSelection()) this.#setFollowing(true);
    }

    if (this.#following) {
      if (end !== this.#end) this.#scroller.scrollTop = end;
    } else if (this.#anchor?.row.isConnected) {
      const shift = this.#offsetOf(this.#anchor.row) - this.#anchor.offset;
      if (Math.abs(shift) >= 1) this.#scroller.scrollTop = this.#top + moved + shift;
    }
    this.#remember();
  }

  #onSelection(): void {
    if (this.#hasSelection()) {
      this.#setFollowing(false);
    } else {
      const { top, end } = this.#measure();
      if (end - top <= DETACH_PX) this.#setFollowing(true);
    }
    this.#update();
  }

  #hasSelection(): boolean {
    const selection = document.getSelection();
    return !!selection && !selection.isCollapsed && this.#content.contains(selection.anchorNode);
  }

  /** Clamped, so that the bounce past either end on iOS does not count as scrolling. */
  #measure(): { top: number; end: number } {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const end = Math.max(0, scrollHeight - clientHeight);
    return { top: Math.max(0, Math.min(scrollTop, end)), end };
  }

  #remember(): void {
    ({ top: this.#top, end: this.#end } = this.#measure());
    const row = this.#following ? undefined : this.#firstVisibleRow();
    this.#anchor = row && { row, offset: this.#offsetOf(row) };
  }

  #firstVisibleRow(): Element | undefined {
    const edge = this.#scroller.getBoundingClientRect().top;
    const rows = [...this.#content.querySelectorAll(this.#options.rows)];
    return rows.find((row) => row.getBoundingClientRect().bottom > edge);
  }

  /** A row's distance from the start of the scrolled content, which scrolling does not change. */
  #offsetOf(row: Element): number {
    const edge = this.#scroller.getBoundingClientRect().top;
    return row.getBoundingClientRect().top - edge + this.#scroller.scrollTop;
  }

  #setFollowing(following: boolean): void {
    if (following) this.#climbed = 0;
    if (following === this.#following) return;
    this.#following = following;
    this.#options.onFollowingChange?.(following);
  }
}
