import { ClientResponseError } from 'pocketbase';
import { fromServer, t } from '../i18n';

const unreachable = () => t('The server cannot be reached.');

/** What PocketBase says about a field that it refused. */
interface Refusal {
  code?: string;
  message?: string;
  params?: { min?: number; max?: number };
}

const fieldNames = (): Record<string, string> => ({
  externalId: t('ID'),
  url: t('URL'),
  content: t('message|field'),
  email: t('email|field'),
  name: t('name|field'),
  title: t('title|field'),
  password: t('password|field'),
  instructions: t('instructions|field'),
});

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
  if (error instanceof TypeError && saysNoAnswer.test(error.message)) return unreachable();
  // The app's own errors are written for people. The language's are for whoever opens the console.
  if (error instanceof Error && error.name === 'Error') return error.message;
  console.error(error);
  return t('Chatkeep ran into a fault of its own. Reload the page and try again.');
}

function describeRefusal(field: string, { code, message = '', params }: Refusal): string {
  const name = fieldNames()[field] ?? field.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  switch (code) {
    case 'validation_not_unique':
      return field === 'service'
        ? t('This has been set up already.')
        : t('This {name} is already in use.', { name });
    case 'validation_required':
      return t('The {name} cannot be blank.', { name });
    case 'validation_is_email':
      return t('This is not an email address.');
    case 'validation_invalid_old_password':
      return t('This is not your current password.');
    case 'validation_missing_rel_records':
      return t('This {name} has been deleted. Choose another.', { name });
    case 'validation_max_text_constraint':
      return params?.max
        ? t('The {name} can have at most {max} characters.', { name, max: params.max })
        : fromServer(message);
    default:
      return fromServer(message);
  }
}

function describeAnswer(error: ClientResponseError): string {
  const { status, message } = error;
  if (status === 0) return unreachable();
  const causes = Object.values(fieldErrors(error)).join(' ').trim();
  if (causes) return causes;
  if (error.response.message && !namesNoCause.test(message)) return fromServer(message);

  if (status === 401)
    return t('A proxy in front of Chatkeep asks for its own login. Reload the page to give it.');
  if (status === 404) return t('This does not exist, or has been deleted.');
  if (status === 413) return t('This is too large for the server, or for a proxy in front of it.');
  if (status === 429) return t('There have been too many requests. Try again in a moment.');
  if (status >= 502 && status <= 504) return unreachable();
  if (status >= 500) return t('The server failed at this. Try again; an admin finds the cause in its log.');
  return t('The server refused this. You may no longer be allowed to do it.');
}

function describeBrowserError({ name }: DOMException): string {
  if (['TimeoutError', 'AbortError', 'NetworkError'].includes(name)) return unreachable();
  if (name === 'QuotaExceededError') return t('This browser has no room left to store it.');
  if (['NotReadableError', 'NotFoundError'].includes(name)) return t('The file can no longer be read.');
  return t('The browser did not allow this.');
}
