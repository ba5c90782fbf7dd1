import { errorMessage, fieldErrors, pb, statusOf } from '../../lib/api';
import { t } from '../../lib/i18n';
import { newId } from '../../lib/id';
import type { Holder } from './documents';

/** The browser's other connections stay free for the rest of the app. */
const atOnce = 3;
const maxMegabytes = 100;

interface Upload {
  file: File;
  /** Choosing a new document's id here makes its upload safe to repeat. */
  id: string;
  replaces: boolean;
}

export interface Refusal {
  upload: Upload;
  cause: string;
  /** The fault was not the file's. */
  passing: boolean;
}

/** The files on their way into one library. They go on while the user is on another page. */
export class Uploads {
  /** How many have been added since the last time that none was left, and how many of those have ended. */
  total = $state(0);
  done = $state(0);
  refusals = $state.raw<Refusal[]>([]);

  readonly #holder: Holder;
  readonly #waiting: Upload[] = [];
  #sending = 0;

  constructor(holder: Holder) {
    this.#holder = holder;
  }

  get busy(): boolean {
    return this.done < this.total;
  }

  add(files: File[]): void {
    this.#queue(files.map((file) => ({ file, id: newId(), replaces: false })));
  }

  replace(id: string, file: File): void {
    this.#queue([{ file, id, replaces: true }]);
  }

  retry(): void {
    const again = this.refusals.filter(({ passing }) => passing);
    this.refusals = this.refusals.filter(({ passing }) => !passing);
    this.#queue(again.map(({ upload }) => upload));
  }

  /** Drops the files that have not begun. */
  cancel(): void {
    this.total -= this.#waiting.splice(0).length;
  }

  #queue(uploads: Upload[]): void {
    if (!this.busy) this.total = this.done = 0;
    this.total += uploads.length;
    for (const upload of uploads) this.#waiting.push(upload);
    while (this.#sending < atOnce && this.#waiting.length) void this.#sendAll();
  }

  async #sendAll(): Promise<void> {
    this.#sending++;
    const warn = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', warn);
    for (let upload = this.#waiting.shift(); upload; upload = this.#waiting.shift()) {
      const refusal = await this.#send(upload);
      if (refusal) this.refusals = [...this.refusals, refusal];
      this.done++;
    }
    removeEventListener('beforeunload', warn);
    this.#sending--;
  }

  async #send(upload: Upload): Promise<Refusal | undefined> {
    const { file, id, replaces } = upload;
    if (file.size > maxMegabytes * 2 ** 20)
      return {
        upload,
        cause: t('The file is too large: the limit is {limit} MB.', { limit: maxMegabytes }),
        passing: false,
      };
    const documents = pb.collection('documents');
    try {
      if (replaces) await documents.update(id, { file });
      else await documents.create({ id, file, [this.#holder.field]: this.#holder.id });
    } catch (error) {
      if ('id' in fieldErrors(error)) return; // an earlier try got through
      const status = statusOf(error);
      return { upload, cause: errorMessage(error), passing: status === 0 || status === 429 || status >= 500 };
    }
  }
}

const all: Record<string, Uploads> = {};

export function uploadsOf(holder: Holder): Uploads {
  return (all[`${pb.authStore.record?.id}/${holder.field}/${holder.id}`] ??= new Uploads(holder));
}
