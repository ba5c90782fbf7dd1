import { pb } from '../../../lib/api';
import { t } from '../../../lib/i18n';
import { read } from '../../../sync/requests';
import { upload } from './upload';

const ROUTE = '/api/chat/import';
const POLL_MS = 500;

export interface Report {
  /** Where the chats are, or empty if there are none. */
  workspace: string;
  apps: string[];
  found: number;
  imported: number;
  updated: number;
  unchanged: number;
  messages: number;
  files: number;
  missingFiles: number;
  folders: number;
  documents: number;
  prompts: number;
  agents: number;
  skipped: { title: string; id: string; file: string; position: number; reason: string }[];
  errors: string[];
  warnings: string[];
  notes: string[];
}

export interface Status {
  state: 'idle' | 'uploading' | 'running' | 'done' | 'failed';
  file?: string;
  done?: number;
  total?: number;
  chats?: number;
  report?: Report;
  error?: string;
}

const isBusy = ({ state }: Status) => state === 'uploading' || state === 'running';
const pause = () => new Promise<void>((resolve) => setTimeout(resolve, POLL_MS));
const askServer = () => read<Status>(ROUTE).catch(() => undefined);

/** The imports that a page shows: those it sends, or else the one that the server knows of. */
export class Imports {
  current = $state<Status>();
  /** Newest first. */
  ended = $state<Status[]>([]);
  /** Files that would be lost if the tab were closed. */
  unsent = $state(0);

  #queue = this.#resume();

  add(files: File[], workspace = '') {
    this.unsent += files.length;
    for (const file of files)
      this.#queue = this.#queue.then(async () => this.#end(await this.#send(file, workspace)));
  }

  /** Safari unpacks a zip as it downloads it, so an export often is a folder. */
  refuseFolder(name: string) {
    const error = t('This is a folder. Compress it into a zip, and import that.');
    this.ended.unshift({ state: 'failed', file: name, error });
  }

  async #resume() {
    const status = await askServer();
    if (status && status.state !== 'idle') this.#end(await this.#follow(status));
  }

  #end(status: Status) {
    this.current = undefined;
    this.ended.unshift(status);
  }

  async #follow(status: Status): Promise<Status> {
    const { file } = status;
    while (isBusy(status) && pb.authStore.isValid) {
      this.current = status;
      await pause();
      status = (await askServer()) ?? status;
    }
    if (status.state === 'done' || status.state === 'failed') return status;
    return {
      state: 'failed',
      file,
      error: t('The server stopped during the import. Import the file again to finish.'),
    };
  }

  async #send(file: File, workspace: string): Promise<Status> {
    let status: Status = { state: 'uploading', file: file.name };
    this.current = status;
    const outcome = importFile(file, workspace, (done, total) => {
      if (status.state === 'uploading') this.current = { ...status, done, total };
    });
    let ending: Status | 'lost' | void;
    while (!(ending = await Promise.race([outcome, pause()]))) {
      const seen = await askServer();
      if (seen?.state !== 'running') continue;
      if (status.state === 'uploading') this.unsent--;
      this.current = status = seen;
    }
    if (status.state === 'uploading') this.unsent--;
    if (ending !== 'lost') return ending;
    // A proxy may tire of waiting for the answer, but the import goes on.
    if (status.state === 'running') return this.#follow(status);
    return { state: 'failed', file: file.name, error: t('The upload broke off. Try the file again.') };
  }
}

async function importFile(
  file: File,
  workspace: string,
  tell: (done: number, total: number) => void,
): Promise<Status | 'lost'> {
  const outcome = await upload<Report>(`${ROUTE}?workspace=${workspace}`, file, tell);
  if (outcome === 'lost') return outcome;
  if ('error' in outcome) return { state: 'failed', file: file.name, error: outcome.error };
  return { state: 'done', file: file.name, report: outcome.answer };
}
