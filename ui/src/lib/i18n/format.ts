import { language } from './language.svelte';

const made = new Map<string, unknown>();

/** Making one of Intl's formatters takes far longer than using it, and a list formats thousands of values. */
function formatter<Options, Formatter>(
  Kind: new (locale: string, options?: Options) => Formatter,
  locale: string,
  options?: Options,
): Formatter {
  const key = `${Kind.name} ${locale} ${JSON.stringify(options)}`;
  if (!made.has(key)) made.set(key, new Kind(locale, options));
  return made.get(key) as Formatter;
}

/** Also for percentages, units and money, by Intl's options. */
export function formatNumber(number: number, options?: Intl.NumberFormatOptions): string {
  return formatter(Intl.NumberFormat, language().locale, options).format(number);
}

export function formatDateTime(
  time: Date | number,
  options: Intl.DateTimeFormatOptions = { dateStyle: 'medium', timeStyle: 'short' },
): string {
  return formatter(Intl.DateTimeFormat, language().locale, options).format(time);
}

/** Without these marks, a Latin name pulls the punctuation and the words of an Arabic sentence to the wrong side. */
export const isolate = (text: string) => (language().isRightToLeft ? `\u2068${text}\u2069` : text);

/** "a, b and c". The type `disjunction` gives "or", and `unit` only commas. */
export function formatList(items: string[], type: Intl.ListFormatType = 'conjunction'): string {
  const { tag } = language();
  return formatter(Intl.ListFormat, tag === 'en' ? 'en-GB' : tag, { type }).format(items.map(isolate));
}

/** "in 3 days", or "3 days ago" for a negative amount. */
export function formatRelative(amount: number, unit: Intl.RelativeTimeFormatUnit): string {
  return formatter(Intl.RelativeTimeFormat, language().tag).format(amount, unit);
}

export function pluralCategory(count: number): Intl.LDMLPluralRule {
  return formatter(Intl.PluralRules, language().tag).select(count);
}
