import { readFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { formatDateTime, formatList, formatNumber, fromServer, language, plural, t } from '.';
import { chooseLanguage, showLanguage } from './language.svelte';

beforeEach(() => void vi.stubGlobal('fetch', async (url: string) => new Response(readFileSync(`.${url}`))));
afterEach(() => showLanguage('en', []));

test.each([
  ['', ['de-CH', 'en'], 'de', 'de-CH'],
  ['', ['nl', 'pt-BR'], 'pt', 'pt-BR'],
  ['', ['en-GB', 'de'], 'en', 'en-GB'],
  ['', ['nl-NL'], 'en', 'nl-NL'],
  ['ja', ['de-DE'], 'ja', 'ja'],
  ['fr', ['en-US', 'fr-CA'], 'fr', 'fr-CA'],
  ['tlh', ['es-MX'], 'es', 'es-MX'],
  ['', ['en-US@posix'], 'en', 'en'],
  ['', [], 'en', 'en'],
])('the choice "%s" in a browser of %j gives %s, formatted as %s', (choice, browser, tag, locale) => {
  expect(chooseLanguage(choice, browser)).toEqual({ tag, locale });
});

test('values stay text, and a note on the meaning stays hidden', () => {
  expect(t('{a} and {b}', { a: '{b} $&', b: 1200 })).toBe('{b} $& and 1,200');
  expect(t('Link|noun')).toBe('Link');
});

test('German has its own numbers, dates and lists', async () => {
  await showLanguage('de', []);
  expect(plural(1200, '{count} message', '{count} messages')).toBe('1.200 Nachrichten');
  expect(formatNumber(0.5)).toBe('0,5');
  expect(formatDateTime(new Date(2026, 2, 1, 15, 4))).toBe('01.03.2026, 15:04');
  expect(formatList(['a', 'b', 'c'])).toBe('a, b und c');
});

test('Arabic has six plural forms, and sets a name apart from the direction of its sentence', async () => {
  await showLanguage('ar', ['ar-MA']);
  const counts = [0, 1, 2, 3, 11, 100].map((count) => plural(count, '{count} message', '{count} messages'));
  expect(counts).toEqual(
    ['0 رسالة', 'رسالة واحدة', 'رسالتان', '3 رسائل', '11 رسالة', '100 رسالة'].map((text) => `\u200f${text}`),
  );
  expect(t('Delete {name}?', { name: 'a.pdf' })).toContain('\u2068a.pdf\u2069');
  expect(formatList(['a', 'b'])).toBe('\u2068a\u2069 و\u2068b\u2069');
  expect(language().isRightToLeft).toBe(true);
});

test.each([
  ['Only admins can do this.', 'Das dürfen nur Admins.'],
  ['The file "a (1).txt" is larger than 100 MB.', 'Die Datei "a (1).txt" ist größer als 100 MB.'],
  ['Retrying. The model sent nothing for 2m0s.', 'Neuer Versuch. Das Modell hat 2m0s lang nichts gesendet.'],
  ['A sentence of some provider.', 'A sentence of some provider.'],
  ['constructor', 'constructor'],
])("the server's %s reads %s", async (english, german) => {
  await showLanguage('de', []);
  expect(fromServer(english)).toBe(german);
});

test('of two choices the later stands, whichever file comes first', async () => {
  await Promise.all([showLanguage('de', []), showLanguage('en', [])]);
  expect(language().tag).toBe('en');
});

test('a language whose file does not come leaves the app as it is', async () => {
  vi.stubGlobal('fetch', async () => new Response('<html>', { status: 502 }));
  await expect(showLanguage('fr', [])).rejects.toThrow('502');
  expect(t('Cancel')).toBe('Cancel');
});
