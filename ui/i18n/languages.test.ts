import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { goVerb } from '../src/lib/i18n/goVerb';
import { filesIn, parseSource, readSources } from './source';
import { faultsOf, languagesFolder, serverSentences, textsOf } from './texts';
import { untranslatedIn } from './untranslated';

const sources = readSources();
const texts = textsOf(sources);
const read = (path: string) => readFileSync(path, 'utf8');

test.each(filesIn(languagesFolder, /\.json$/))('%s has every text, and no other', (path) => {
  const faults = faultsOf(JSON.parse(read(path)), path.split(/[/.]/).at(-2)!, texts);
  expect(faults, 'npm run missing adds the gaps to the file').toEqual([]);
});

test('all text on the screen can be translated', () => {
  expect(sources.flatMap(untranslatedIn)).toEqual([]);
});

test("the server's sentences are still those of its source", () => {
  const files = ['../app', '../hooks'].flatMap((folder) => filesIn(folder, /(?<!_test)\.go$/));
  const codes = files.map((path) => read(path).replace(/"\s*\+\s*"/g, ''));
  const isInSource = (sentence: string) => {
    const pieces = sentence.split(goVerb).map((piece) => piece.replace(/^\W+|\W+$/g, ''));
    // The words must fill a literal up to its ends or its values, so a sentence that has grown is noticed too.
    const patterns = pieces
      .filter(Boolean)
      .map(
        (piece) => new RegExp(`(?:"|%[.\\d]*\\w)[^\\w"]*${piece.replace(/[^\w\s]/g, '\\$&')}[^\\w"]*["%]`),
      );
    return codes.some((code) => patterns.every((pattern) => pattern.test(code)));
  };
  expect(serverSentences.filter((sentence) => !isInSource(sentence))).toEqual([]);
});

test('styles name the sides by the direction of the text', () => {
  const physical =
    /^\s*(?:(?:margin|padding|border)-(?:left|right)|text-align: left|float: (?:left|right)).*/gm;
  const found = filesIn('src', /\.(?:svelte|css)$/).flatMap((path) =>
    (read(path).match(physical) ?? []).map((line) => `${path}: ${line.trim()}`),
  );
  expect(found).toEqual([]);
});

test.each([
  ['missing: Hello {name}', { 'Hello {name}': '' }],
  ['has "{nom}" in place of "{name}": Hello {name}', { 'Hello {name}': 'Salut {nom}' }],
  ['lacks the form "many": {count} cats', { '{count} cats': { one: 'un chat', other: '{count} chats' } }],
  ['needs plural forms: {count} cats', { '{count} cats': '{count} chats' }],
  ['unused: Bye', { Bye: 'Adieu' }],
])('the check reports %s', (fault, change) => {
  const source = parseSource('a.svelte', "{t('Hello {name}')} {plural(n, '{count} cat', '{count} cats')}");
  const cats = { one: 'un chat', many: '{count} de chats', other: '{count} chats' };
  const app = { 'Hello {name}': 'Salut {name}', '{count} cats': cats, ...change };
  const inApp = textsOf([source]).filter(({ section }) => section === 'app');
  expect(faultsOf({ app, server: {} }, 'fr', inApp)).toEqual([fault]);
});

test.each([
  '<p>hello</p>',
  '<Field label="Name" />',
  "<p>{on ? 'On' : t('Off')}</p>",
  "<script>const item = { label: 'Delete' };</script>",
  '<script>const say = () => toast(`Saved ${name}`);</script>',
  '<p>{t(name)}</p>',
  "<script module>const label = t('Early');</script>",
])('%s is reported as untranslated', (code) => {
  expect(untranslatedIn(parseSource('a.svelte', code))).toHaveLength(1);
});
