type TextField = HTMLInputElement | HTMLTextAreaElement;

const textFields =
  'textarea, input:not([type=search], [type=checkbox], [type=radio], [type=file], [role=combobox])';

/** Knows whether some fields hold text that the user has typed. A search is not worth keeping. */
export class TypedText {
  readonly #before = new Map<TextField, string>();

  /** Notes what a field held when it first got the focus. */
  note = ({ target }: FocusEvent) => {
    const field = target as TextField;
    if (field.matches(textFields) && !field.readOnly && !this.#before.has(field))
      this.#before.set(field, field.value);
  };

  /** Takes what the fields hold now as saved. */
  accept() {
    for (const field of this.#before.keys()) this.#before.set(field, field.value);
  }

  get present(): boolean {
    return [...this.#before].some(
      ([field, before]) => field.isConnected && field.value.trim() !== '' && field.value !== before,
    );
  }
}
