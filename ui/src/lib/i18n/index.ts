export { formatDateTime, formatList, formatNumber, formatRelative, isolate } from './format';
export { fromServer } from './fromServer';
export { language } from './language.svelte';
export { plural, t } from './translate';
