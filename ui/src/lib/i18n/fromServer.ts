import type { Translations } from './files';
import { language } from './language.svelte';
import { fill } from './translate';

const goVerb = /%[sdvqw]/;

interface Pattern {
  matcher: RegExp;
  translation: string;
}

const patternsByLanguage = new WeakMap<Translations, Pattern[]>();

/** The texts that have Go's verbs in them. The longest comes first, since a short one can match it too. */
function patternsOf(translations: Translations): Pattern[] {
  if (!patternsByLanguage.has(translations)) {
    const formats = Object.keys(translations).filter((english) => goVerb.test(english));
    const patterns = formats
      .sort((a, b) => b.length - a.length)
      .map((format) => {
        const pieces = format.split(goVerb).map((piece) => piece.replace(/[^\w\s]/g, '\\$&'));
        const matcher = new RegExp(`^${pieces.join('(.+?)')}$`, 's');
        return { matcher, translation: translations[format] as string };
      });
    patternsByLanguage.set(translations, patterns);
  }
  return patternsByLanguage.get(translations)!;
}

/** A provider can answer with pages of text, which no pattern needs to search. */
const longest = 1000;

/**
 * Translates what the server said, if it is in server.json, and otherwise leaves it in English. The server
 * always answers in English, because its sentences are also stored, logged and read by programs.
 */
export function fromServer(text: string): string {
  const { translations } = language();
  const whole = translations[text];
  if (typeof whole === 'string') return whole;
  if (text.length > longest) return text;
  for (const { matcher, translation } of patternsOf(translations)) {
    const [match, ...parts] = matcher.exec(text) ?? [];
    // A part that is a sentence is the cause of an error, and one that is a word is a name.
    const translated = parts.map((part, index) => [index + 1, part.includes(' ') ? fromServer(part) : part]);
    if (match) return fill(translation, Object.fromEntries(translated));
  }
  return text;
}
