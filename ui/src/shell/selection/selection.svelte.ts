import type { Session } from '../../lib/api';

/** Which of a list's chats are ticked. Only those that the list shows count, so no action reaches a hidden one. */
export class Selection {
  /** The list shows its checkboxes. */
  active = $state(false);

  #ticked = $state<Record<string, boolean>>({});
  readonly #shown: () => Session[];
  /** The chat at which a range begins. */
  #anchor = $state<string>();

  constructor(shown: () => Session[]) {
    this.#shown = shown;
  }

  get chats(): Session[] {
    return this.#shown().filter(({ id }) => this.has(id));
  }

  get isAll(): boolean {
    const shown = this.#shown();
    return shown.length > 0 && shown.every(({ id }) => this.has(id));
  }

  /** The one checkbox that Tab stops at. The arrow keys reach the others. */
  get tabStop(): string | undefined {
    const shown = this.#shown();
    return (shown.find(({ id }) => id === this.#anchor) ?? shown[0])?.id;
  }

  has(id: string): boolean {
    return !!this.#ticked[id];
  }

  /** With `range`, it does the same to all chats between this one and the one before. */
  toggle(id: string, range = false) {
    const ids = this.#shown().map((chat) => chat.id);
    const [from, to] = [ids.indexOf(this.#anchor ?? id), ids.indexOf(id)];
    const between = range && from >= 0 ? ids.slice(Math.min(from, to), Math.max(from, to) + 1) : [id];
    this.#set(between, !this.has(id));
    this.#anchor = id;
    this.active = true;
  }

  toggleAll() {
    this.#set(
      this.#shown().map(({ id }) => id),
      !this.isAll,
    );
  }

  end() {
    this.#ticked = {};
    this.#anchor = undefined;
    this.active = false;
  }

  #set(ids: string[], ticked: boolean) {
    for (const id of ids) this.#ticked[id] = ticked;
  }
}
