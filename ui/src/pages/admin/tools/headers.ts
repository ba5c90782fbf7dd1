import { FieldError } from '../../../components/submission.svelte';
import { t } from '../../../lib/i18n';
import { parseJson } from '../models/jsonField';

/** Reads headers as servers' manuals give them: a `Name: value` on each line, or a JSON object. */
export function parseHeaders(text: string): unknown {
  if (text.trim().startsWith('{')) return parseJson('headers', text);
  const lines = text.split('\n').filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ''] = /^([^:]+):(.*)$/.exec(line.trim()) ?? [];
      if (!name)
        throw new FieldError('headers', t('Write each header on a line of its own, as Name: value.'));
      return [name.trim(), value.trim()];
    }),
  );
}
