import { statusOf, type BaseRecord } from '../../lib/api';
import { newId } from '../../lib/id';
import type { Fields, Records } from './records.svelte';

/**
 * The fields of a record in a form. Saving sends only those that the user has changed, so that it undoes nobody
 * else's change. A new record has its id from the start, so that saving again makes no second one.
 */
export class RecordEdit<T extends BaseRecord, F extends Fields> {
  readonly id: string;
  fields: F;

  readonly #records: Records<T>;
  #exists: boolean;
  /** The fields as the form last knew them to be stored. */
  #stored: Fields;

  /** Without an `id`, the record is new. */
  constructor(records: Records<T>, id: string | undefined, fields: F) {
    this.id = id ?? newId();
    this.fields = $state({ ...fields });
    this.#records = records;
    this.#exists = !!id;
    this.#stored = { ...fields };
  }

  /** `complete` turns what is to be sent into the request's body. */
  async save(complete = (changes: Partial<F>): Fields => changes): Promise<T> {
    const sent = { ...this.fields };
    const changed = Object.entries(sent).filter(
      ([name, value]) => !this.#exists || value !== this.#stored[name],
    );
    const body = complete(Object.fromEntries(changed) as Partial<F>);
    try {
      const saved = await (this.#exists
        ? this.#records.update(this.id, body)
        : this.#records.create(this.id, body));
      this.#exists = true;
      this.#stored = sent;
      return saved;
    } catch (error) {
      // Without an answer these may or may not be stored, so they are sent again whatever they hold by then.
      if (statusOf(error) === 0) for (const [name] of changed) this.#stored[name] = undefined;
      throw error;
    }
  }
}
