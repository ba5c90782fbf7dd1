import { errorMessage, pb, statusOf } from '../../../lib/api';
import { t } from '../../../lib/i18n';
import { read } from '../../../sync/requests';
import { upload } from '../../settings/import/upload';

const ROUTE = '/api/chat/move-in';
const POLL_MS = 500;

export interface Count {
  added: number;
  existing: number;
  skipped: number;
}

export type Kind = 'people' | 'groups' | 'providers' | 'agents' | 'prompts' | 'documents' | 'chats';

export interface MoveReport extends Record<Kind, Count> {
  dryRun: boolean;
  memberships: number;
  messages: number;
  files: number;
  missingFiles: number;
  notes: string[];
  leftOut: string[];
}

export interface MoveStatus {
  state: 'idle' | 'uploading' | 'checking' | 'checked' | 'moving' | 'done' | 'failed';
  id?: string;
  file?: string;
  done?: number;
  total?: number;
  report?: MoveReport;
  error?: string;
}

export const isBusy = ({ state }: MoveStatus) => ['uploading', 'checking', 'moving'].includes(state);

const stoppedMidway = () => t('The move was stopped. Upload the file again to finish it.');

/** The server's one move from Open WebUI, whichever owner or tab began it. */
export class Move {
  status = $state.raw<MoveStatus>({ state: 'idle' });
  /** Why the last action came to nothing. */
  failure = $state('');
  /** Set while this tab sends a file, which would be lost if it were closed. */
  sending = $state.raw<AbortController>();

  /** Counts this tab's actions, so that a status which was asked for before one is dropped. */
  #actions = 0;

  /** Keeps the status current until the function that it returns is called. */
  follow(): () => void {
    let following = true;
    void (async () => {
      for (let known = false; following; await new Promise((resolve) => setTimeout(resolve, POLL_MS)))
        if (!known || isBusy(this.status)) known = await this.#refresh();
    })();
    return () => (following = false);
  }

  /** `accounts` has a line `there=here` for each person whose account here is to be named. */
  async send(file: File, accounts: string) {
    if (this.sending) return;
    const lines = accounts.split('\n').filter((line) => line.trim());
    const query = new URLSearchParams(lines.map((line) => ['account', line]));
    const show = (done = 0, total = 0) =>
      (this.status = { state: 'uploading', file: file.name, done, total });
    const sending = (this.sending = new AbortController());
    this.#begin();
    show();
    const outcome = await upload<MoveStatus>(`${ROUTE}?${query}`, file, show, sending.signal);
    this.sending = undefined;
    if (outcome !== 'lost' && 'answer' in outcome) {
      this.status = outcome.answer;
      return;
    }
    this.status = { state: 'idle' };
    if (sending.signal.aborted) return;
    this.failure = outcome === 'lost' ? t('The upload broke off. Try the file again.') : outcome.error;
    await this.#refresh();
  }

  start() {
    return this.#act('POST', `${ROUTE}/${this.status.id}/start`);
  }

  /** Drops the upload whose dry run is shown. If another tab has begun its move meanwhile, that is shown instead. */
  async cancel() {
    const { id } = this.status;
    await this.#refresh();
    if (this.status.id === id && this.status.state === 'checked') await this.stop();
  }

  async stop() {
    if (this.sending) return this.sending.abort();
    const wasMoving = this.status.state === 'moving';
    await this.#act('DELETE', `${ROUTE}/${this.status.id}`);
    if (wasMoving) this.failure ||= stoppedMidway();
  }

  #begin() {
    this.#actions++;
    this.failure = '';
  }

  async #act(method: string, path: string) {
    this.#begin();
    try {
      const status = await pb.send<Partial<MoveStatus> | undefined>(path, { method });
      this.status = { state: 'idle', ...status };
    } catch (error) {
      this.failure = errorMessage(error);
    }
    this.#actions++;
    await this.#refresh();
  }

  async #refresh(): Promise<boolean> {
    const actions = this.#actions;
    try {
      const status = this.sending ? undefined : await read<MoveStatus>(ROUTE);
      if (!status || this.sending || actions !== this.#actions) return true;
      if (status.state === 'idle' && isBusy(this.status)) this.failure = stoppedMidway();
      this.status = status;
      return true;
    } catch (error) {
      return statusOf(error) === 403; // anything else may pass, as a restart does
    }
  }
}
