import { ClientResponseError } from 'pocketbase';

const unreachable = 'The server cannot be reached.';

/** What PocketBase says about a field that it refused. */
interface Refusal {
  code?: string;
  message?: string;
  params?: { min?: number; max?: number };
}

const fieldNames: Record<string, string> = { externalId: 'ID', url: 'URL', content: 'message' };

/** The sentences with which PocketBase and its SDK say that they do not know the cause. */
const namesNoCause =
  /^(Something went wrong|Failed to (create|update|delete) record|The requested resource|ClientResponseError)/;

/** How Chromium, Firefox and WebKit word a request, or a script, that got no answer. */
const saysNoAnswer = /fetch|network|load failed|import.* module|module.* import/i;

/** The HTTP status of a failed request, or 0 when no answer came. */
export function statusOf(error: unknown): number {
  return error instanceof ClientResponseError ? error.status : 0;
}

/** A sentence about each field that the server refused. */
export function fieldErrors(error: unknown): Record<string, string> {
  if (!(error instanceof ClientResponseError)) return {};
  const fields: Record<string, Refusal> = error.response.data ?? {};
  return Object.fromEntries(Object.entries(fields).map(([name, why]) => [name, describeRefusal(name, why)]));
}

/** A sentence for the user that names the cause. */
export function errorMessage(error: unknown): string {
  if (error instanceof ClientResponseError) return describeAnswer(error);
  if (error instanceof DOMException) return describeBrowserError(error);
  if (error instanceof TypeError && saysNoAnswer.test(error.message)) return unreachable;
  // The app's own errors are written for people. The language's are for whoever opens the console.
  if (error instanceof Error && error.name === 'Error') return error.message;
  console.error(error);
  return 'Chatkeep ran into a fault of its own. Reload the page and try again.';
}

function describeRefusal(field: string, { code, message = '', params }: Refusal): string {
  const name = fieldNames[field] ?? field.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  switch (code) {
    case 'validation_not_unique':
      return field === 'service' ? 'This has been set up already.' : `This ${name} is already in use.`;
    case 'validation_required':
      return `The ${name} cannot be blank.`;
    case 'validation_is_email':
      return 'This is not an email address.';
    case 'validation_invalid_old_password':
      return 'This is not your current password.';
    case 'validation_missing_rel_records':
      return `This ${name} has been deleted. Choose another.`;
    case 'validation_max_text_constraint':
      return params?.max
        ? `The ${name} can have at most ${params.max.toLocaleString('en')} characters.`
        : message;
    default:
      return message;
  }
}

function describeAnswer(error: ClientResponseError): string {
  const { status, message } = error;
  if (status === 0) return unreachable;
  const causes = Object.values(fieldErrors(error)).join(' ').trim();
  if (causes) return causes;
  if (error.response.message && !namesNoCause.test(message)) return message;

  if (status === 401)
    return 'A proxy in front of Chatkeep asks for its own login. Reload the page to give it.';
  if (status === 404) return 'This does not exist, or has been deleted.';
  if (status === 413) return 'This is too large for the server, or for a proxy in front of it.';
  if (status === 429) return 'There have been too many requests. Try again in a moment.';
  if (status >= 502 && status <= 504) return unreachable;
  if (status >= 500) return 'The server failed at this. Try again; an admin finds the cause in its log.';
  return 'The server refused this. You may no longer be allowed to do it.';
}

function describeBrowserError({ name }: DOMException): string {
  if (['TimeoutError', 'AbortError', 'NetworkError'].includes(name)) return unreachable;
  if (name === 'QuotaExceededError') return 'This browser has no room left to store it.';
  if (['NotReadableError', 'NotFoundError'].includes(name)) return 'The file can no longer be read.';
  return 'The browser did not allow this.';
}
