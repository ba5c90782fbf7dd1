import { formatList, t } from '../../lib/i18n';

/** The hint of a field whose text can hold variables. `first` is a sentence of the field's own. */
export function variablesHint(first = ''): string {
  const variables = formatList(['{{date}}', '{{time}}', '{{user_name}}', '{{language}}']);
  return `${first} ${t('{variables} are filled in for you.', { variables })}`.trim();
}
