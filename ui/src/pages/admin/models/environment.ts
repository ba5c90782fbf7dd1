import type { Agent, Provider } from '../../../lib/api';
import { t } from '../../../lib/i18n';

type Defined = Partial<Pick<Agent | Provider, 'fromEnvironment'>>;

export const isFromEnvironment = (record: Defined) => Object.keys(record.fromEnvironment ?? {}).length > 0;

/** The props that lock a field whose value comes from an environment variable, and name that variable. */
export function lockIfSet(record: Defined, field: string) {
  const variable = record.fromEnvironment?.[field];
  return variable ? { disabled: true, hint: t('Set by the environment: {variable}.', { variable }) } : {};
}
