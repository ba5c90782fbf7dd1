import { formatNumber, isolate, pluralCategory } from './format';
import { language } from './language.svelte';

/** What stands for each `{name}` in a text. A number is formatted, so pass a year or a port as a string. */
export type Values = Record<string, string | number>;

/**
 * A text in the user's language. Write the English as a literal: that is how the check for gaps finds it.
 * A word with two meanings says which it has, as in `Link|noun`.
 */
export function t(english: string, values?: Values): string {
  const translation = language().translations.app[english];
  return fill(typeof translation === 'string' ? translation : english.replace(/\|\w+$/, ''), values);
}

/** A text that depends on a count, which it has as `{count}`. */
export function plural(count: number, one: string, other: string, values?: Values): string {
  const forms = language().translations.app[other];
  const translation = typeof forms === 'object' ? forms[pluralCategory(count)] : undefined;
  const text = fill(translation ?? (count === 1 ? one : other), { count, ...values });
  // Without this mark, a number at the start would join a Latin name that stands before the text.
  return language().isRightToLeft ? `\u200f${text}` : text;
}

/** Puts in the values that there are. It makes one pass, so a value that looks like `{name}` stays as it is. */
export function fill(text: string, values?: Values): string {
  if (!values) return text;
  return text.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
    const value = values[name];
    if (typeof value === 'number') return formatNumber(value);
    return value === undefined ? placeholder : isolate(value);
  });
}
