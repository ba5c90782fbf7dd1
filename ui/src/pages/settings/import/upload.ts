import { pb, requestHeaders } from '../../../lib/api';
import { t } from '../../../lib/i18n';

/** The server's answer or its refusal. `lost` means that the connection broke before either. */
export type Outcome<Answer> = { answer: Answer } | { error: string } | 'lost';

/** Uses XMLHttpRequest, because fetch does not tell how far an upload has come. */
export function upload<Answer>(
  path: string,
  file: File,
  tell: (done: number, total: number) => void,
  signal?: AbortSignal,
): Promise<Outcome<Answer>> {
  const form = new FormData();
  form.set('file', file);
  const request = new XMLHttpRequest();
  request.open('POST', pb.buildURL(path));
  for (const [name, value] of Object.entries(requestHeaders())) request.setRequestHeader(name, value);
  request.responseType = 'json';
  request.upload.onprogress = ({ loaded, total }) => tell(loaded, total);
  signal?.addEventListener('abort', () => request.abort());

  return new Promise((resolve) => {
    request.onloadend = () => {
      const answer = request.response as (Answer & { message?: string }) | null;
      const tooLarge = t(
        'A proxy in front of Chatkeep refuses a file this large. Ask an admin to raise its limit.',
      );
      const error = answer?.message ?? (request.status === 413 ? tooLarge : '');
      if (request.status === 200 && answer) resolve({ answer });
      else resolve(error ? { error } : 'lost');
    };
    request.send(form);
  });
}
