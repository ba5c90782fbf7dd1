export { formatDateTime, formatList, formatNumber, formatRelative } from './format';
export { language } from './language.svelte';
export { plural, t } from './translate';
