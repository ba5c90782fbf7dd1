import { Submission } from '../../../components/submission.svelte';
import { pb, statusOf } from '../../../lib/api';
import { newId } from '../../../lib/id';
import { useQuery, type Query } from '../../../sync/query.svelte';

/** Share links or feeds: a list of secret addresses that can be made and revoked. */
export class Secrets<Item extends { id: string }> {
  readonly request = new Submission();
  readonly #list: Query<{ items: Item[] }>;
  /** The id that each request was first sent with, so that asking for the same thing again makes no twin. */
  readonly #ids: Record<string, string> = {};

  constructor(
    private readonly listPath: string,
    private readonly itemPath = listPath,
  ) {
    this.#list = useQuery(() => listPath);
  }

  /** Newest first. Unset until loaded. */
  get items() {
    return this.#list.data?.items;
  }

  get failure() {
    return this.request.failure || this.#list.error;
  }

  create(body: object) {
    const id = (this.#ids[JSON.stringify(body)] ??= newId());
    return this.#change(() => pb.send(this.listPath, { method: 'POST', body: { ...body, id } }));
  }

  revoke({ id }: Item, press: MouseEvent) {
    // The second click of a double click lands on the next row, which has moved up.
    if (press.detail > 1) return;
    return this.#change(() => pb.send(`${this.itemPath}/${id}`, { method: 'DELETE' }).catch(unlessGone));
  }

  #change(write: () => Promise<unknown>) {
    return this.request.run(() => write().finally(this.#list.reload));
  }
}

function unlessGone(error: unknown) {
  if (statusOf(error) !== 404) throw error;
}
