import { goVerb } from './goVerb';
import { language } from './language.svelte';
import { fill } from './translate';

type Pattern = [matcher: RegExp, translation: string];

const made = new WeakMap<object, Pattern[]>();
/** A provider can answer with pages of text, which no pattern needs to search. */
const longest = 2000;

/** The longest format comes first, since a shorter one can match the same sentence. */
function patternsOf(formats: Record<string, string>): Pattern[] {
  if (!made.has(formats)) {
    const sorted = Object.entries(formats).sort(([a], [b]) => b.length - a.length);
    made.set(
      formats,
      sorted.map(([format, translation]) => [matcherOf(format), translation]),
    );
  }
  return made.get(formats)!;
}

/** The API gives a sentence its capital and its full stop, and a stored one may have neither. */
function matcherOf(format: string): RegExp {
  const pieces = format.replace(/\.$/, '').split(goVerb);
  const escaped = pieces.map((piece) => piece.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${escaped.join('(.+?)')}\\.?$`, 'is');
}

/**
 * Translates what the server said if it is in ui/i18n/server.json, and otherwise leaves it as it is. The server
 * always speaks English, because its sentences are also stored, logged and read by programs.
 */
export function fromServer(text: string): string {
  if (text.length > longest) return text;
  for (const [matcher, translation] of patternsOf(language().translations.server)) {
    const [match, ...parts] = matcher.exec(text) ?? [];
    // A part can be a sentence of its own, such as the cause of an error.
    if (match)
      return fill(translation, Object.fromEntries(parts.map((part, at) => [at + 1, fromServer(part)])));
  }
  return text;
}
