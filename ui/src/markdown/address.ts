// Where a web address in running text ends. app/markup/address.go has the same rules.
import { UNSPACED } from './scripts';

const START = /^(?:https?:\/\/|www\.)/i;
/** Punctuation outside ASCII belongs to the sentence, but for the few marks that occur in the names of pages. */
const END = /[\s<>"`]|\*\*|~~|(?![!-~–·・’])[\p{P}\p{S}]/u;
const TRAILING = "?!.,:;*_~'–·・’";
const OPENERS: Record<string, string> = { ')': '(', ']': '[' };
const WORD_AFTER_HOST = new RegExp(`^[^/?#]*?\\.[a-z\\d:]+(?=${UNSPACED.source})`, 'u');

/** The address that `source` begins with, or an empty string. */
export function addressAt(source: string): string {
  const start = START.exec(source)?.[0];
  if (!start) return '';
  const rest = source.slice(start.length);
  const word = rest.slice(0, END.exec(rest)?.index);
  const body = withoutTrailingMarks(WORD_AFTER_HOST.exec(word)?.[0] ?? word);
  return /^[\p{L}\d[]/u.test(body) ? start + body : '';
}

/** A closing bracket stays if the address has opened it. */
function withoutTrailingMarks(word: string): string {
  const counts: Record<string, number> = { '(': 0, ')': 0, '[': 0, ']': 0 };
  for (const [bracket] of word.matchAll(/[()[\]]/g)) counts[bracket]!++;
  let end = word.length;
  for (; end > 0; end--) {
    const last = word[end - 1]!;
    const opener = OPENERS[last];
    if (opener && counts[last]! > counts[opener]!) counts[last]!--;
    else if (!TRAILING.includes(last)) break;
  }
  return word.slice(0, end);
}
