import { confirm } from '../../components/confirm.svelte';
import { toastError } from '../../components/toast.svelte';
import { pb, slowRequest, statusOf, type BaseRecord } from '../../lib/api';
import { t } from '../../lib/i18n';
import { sync } from '../../sync';
import { useRecords, type Query } from '../../sync/query.svelte';

export type Fields = Record<string, unknown>;

/** All the records of a collection that a settings page manages, oldest first and kept current. */
export class Records<T extends BaseRecord> {
  readonly #collection: string;
  readonly #query: Query<T[]>;

  /** The server tells of changes on the tab's stream. `poll` gives an interval for those that it does not. */
  constructor(collection: string, poll?: () => number | undefined) {
    this.#collection = collection;
    this.#query = useRecords<T>(collection, () => poll?.() ?? 'mine');
  }

  /** Undefined until they have loaded. */
  get items(): T[] | undefined {
    return this.#query.data;
  }

  get failure(): string {
    return this.#query.error;
  }

  reload(): Promise<void> {
    return this.#query.reload();
  }

  find(id: string): T | undefined {
    return this.items?.find((record) => record.id === id);
  }

  /** Safe to repeat: if an earlier try got through, its record takes these fields. */
  async create(id: string, fields: Fields): Promise<T> {
    try {
      return await this.#write(() => pb.collection(this.#collection).create<T>({ ...fields, id }));
    } catch (error) {
      if (statusOf(error) !== 400) throw error;
      await this.reload();
      if (!this.find(id)) throw error;
      return this.update(id, fields);
    }
  }

  update(id: string, fields: Fields): Promise<T> {
    return this.#write(() => pb.collection(this.#collection).update<T>(id, fields));
  }

  /** Deletes a record once the user has agreed to the `consequence`. One that is gone already is no failure. */
  async delete(id: string, name: string, consequence: string): Promise<void> {
    const question = {
      title: t('Delete {name}?', { name }),
      message: consequence,
      action: t('Delete'),
      danger: true,
    };
    if (!(await confirm(question))) return;
    try {
      // All the chats of a user or a workspace are deleted or moved with it.
      await pb.collection(this.#collection).delete(id, slowRequest());
    } catch (error) {
      if (statusOf(error) !== 404) toastError(error);
    }
    await this.#changed();
  }

  async #write(send: () => Promise<T>): Promise<T> {
    const saved = await send();
    await this.#changed();
    return saved;
  }

  // One write can change other records too, such as which agent is the default, so everything is read again.
  async #changed(): Promise<void> {
    sync.refresh().catch(console.warn);
    await this.reload();
  }
}
