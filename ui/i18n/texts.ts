import { readFileSync } from 'node:fs';
import type { Translations } from '../src/lib/i18n/files';
import { goVerb } from '../src/lib/i18n/goVerb';
import { englishOf, isTranslating, type Source } from './source';

/** Something to translate. */
export interface Text {
  section: keyof Translations;
  english: string;
  /** It depends on a count, and so needs the language's plural forms. */
  counted: boolean;
}

export const languagesFolder = 'src/lib/i18n/languages';
export const serverSentences: string[] = JSON.parse(readFileSync('i18n/server.json', 'utf8'));

export function textsOf(sources: Source[]): Text[] {
  const texts = new Map<string, Text>();
  for (const source of sources) {
    source.walk((node) => {
      const english = isTranslating(node) && englishOf(node).at(-1)?.value;
      if (typeof english !== 'string') return;
      const counted = node.callee.name === 'plural';
      texts.set(`${counted} ${english}`, { section: 'app', english, counted });
    });
  }
  const sentences = serverSentences.map((english): Text => ({ section: 'server', english, counted: false }));
  return [...texts.values(), ...sentences];
}

/** The forms that the language has for whole numbers, by CLDR. */
export function pluralForms(tag: string): Intl.LDMLPluralRule[] {
  const { pluralCategories } = new Intl.PluralRules(tag).resolvedOptions();
  return (['zero', 'one', 'two', 'few', 'many', 'other'] as const).filter((form) =>
    pluralCategories.includes(form),
  );
}

/** What a translation must keep: its placeholders and tags, and code as it is. */
function marksOf(text: string): string[] {
  let verbs = 0;
  const marks = text.replace(goVerb, () => `{${++verbs}}`).match(/\{\w+\}|<code>.*?<\/code>|<\/?\w+\/?>/g);
  return [...new Set(marks)].sort();
}

function faultsOfText({ english, counted }: Text, translation: unknown, tag: string): string[] {
  if (!translation) return ['missing'];
  if (counted !== (typeof translation === 'object'))
    return [counted ? 'needs plural forms' : 'must be one text'];
  const forms: Record<string, string> = counted ? translation : { other: translation };
  return (counted ? pluralForms(tag) : ['other']).flatMap((form) => {
    if (!forms[form]) return [`lacks the form "${form}"`];
    // A form for one number may spell it out, as Arabic does for one and two.
    const isNeeded = (mark: string) => mark !== '{count}' || !['zero', 'one', 'two'].includes(form);
    const [wanted, found] = [english, forms[form]].map((text) => marksOf(text).filter(isNeeded).join(' '));
    return wanted === found ? [] : [`has "${found}" in place of "${wanted}"`];
  });
}

/** All that is wrong with a language's file, one line for each fault. */
export function faultsOf(translations: Translations, tag: string, texts: Text[]): string[] {
  const faults = texts.flatMap((text) =>
    faultsOfText(text, translations[text.section][text.english], tag).map(
      (fault) => `${fault}: ${text.english}`,
    ),
  );
  const used = new Set(texts.map(({ section, english }) => `${section} ${english}`));
  for (const section of ['app', 'server'] as const) {
    const unused = Object.keys(translations[section]).filter((english) => !used.has(`${section} ${english}`));
    faults.push(...unused.map((english) => `unused: ${english}`));
  }
  return faults;
}
