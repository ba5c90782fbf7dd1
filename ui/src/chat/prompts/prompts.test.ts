import { expect, test } from 'vitest';
import { blanksOf, fill, variablesAt } from './blanks';
import { matching, typedCommand } from './matching';

test('a blank is a few words between double braces', () => {
  const text =
    '{{ target language }} {{text}} {{text}} {{言語}} {{}} {{a.b}} {"a": {"b": 1}} {{ two\nlines }}';
  expect(blanksOf(text)).toEqual(['target language', 'text', '言語']);
});

test('what fills a blank stays as it was typed', () => {
  const values = new Map([
    ['a', '{{b}} $& $1'],
    ['b', ''],
  ]);
  expect(fill('{{a}}|{{ b }}|{{constructor}}', values)).toBe('{{b}} $& $1||{{constructor}}');
});

test('variables take the local time, and the chosen language before the browser’s', () => {
  const at = (language: string, browser: string) =>
    [...variablesAt(new Date(2027, 2, 31, 23, 5), { name: ' Ann\nLee', language }, browser).values()].join(
      '|',
    );
  expect(at('de', 'fr-CA')).toBe('2027-03-31|23:05|Ann Lee|German');
  expect(at('', 'fr-CA')).toMatch(/French$/);
  expect(at('', 'c@posix')).toMatch(/the user's language$/);
});

test('only a slash with one word is a command', () => {
  const typed = ['/', '/Über-2', '/a b', '/etc/hosts', ' /a', '/a\n'].map(typedCommand);
  expect(typed).toEqual(['', 'über-2', undefined, undefined, undefined, undefined]);
});

test('the whole command comes first, then its start, then any part of it or the title', () => {
  const prompts = [
    { command: 'answer', title: 'Reply to a Mail', owner: 'ann' },
    { command: 'mailing', title: '', owner: 'ann' },
    { command: 'mail', title: 'Shared', owner: 'admin' },
    { command: 'mail', title: 'Own', owner: 'ann' },
    { command: 'poem', title: '', owner: 'ann' },
  ];
  expect(matching(prompts, 'mail', 'ann').map((prompt) => prompts.indexOf(prompt))).toEqual([3, 2, 1, 0]);
});
