import { FieldError } from '../../../components/submission.svelte';
import { t } from '../../../lib/i18n';

/** A JSON field as text to edit. An empty object is an empty box. */
export function formatJson(value: object | null | undefined): string {
  return value && Object.keys(value).length > 0 ? JSON.stringify(value, null, 2) : '';
}

export function parseJson(field: string, text: string): unknown {
  try {
    return JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new FieldError(
      field,
      t('This is not valid JSON. {message}', { message: (error as Error).message }),
    );
  }
}
