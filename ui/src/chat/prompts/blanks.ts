// A saved prompt's `{{blanks}}`, and the variables that fill some of them without asking.
import type { User } from '../../lib/api';

const blank = /\{\{ *([\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]{0,59})\}\}/gu;

/** The values have the same form as those in instructions, which app/agent/variables.go gives. */
export function variablesAt(now: Date, user: Pick<User, 'name' | 'language'>, browserLanguage: string) {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const [spoken = ''] = (user.language || browserLanguage).split('-');
  return new Map([
    ['date', local.slice(0, 10)],
    ['time', local.slice(11, 16)],
    ['user_name', user.name.trim().replace(/\s+/g, ' ') || 'the user'],
    ['language', languageName(spoken) ?? "the user's language"],
  ]);
}

function languageName(tag: string): string | undefined {
  if (!/^[a-z]{2,3}$/i.test(tag)) return undefined;
  return new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(tag);
}

/** The names of a text's blanks, each once, in their order. */
export function blanksOf(text: string): string[] {
  return [...new Set(Array.from(text.matchAll(blank), ([, name]) => name!.trim()))];
}

/** It takes one pass, so a value that looks like a blank stays as it is. */
export function fill(text: string, values: Map<string, string>): string {
  return text.replace(blank, (whole, name: string) => values.get(name.trim()) ?? whole);
}
