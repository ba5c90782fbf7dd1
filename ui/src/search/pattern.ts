/** A letter or digit of a script that puts spaces between its words, as the server's index has it. */
const spaced =
  '(?![\\p{sc=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Bopo}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}])' +
  '[\\p{L}\\p{N}\\p{M}]';
const startsWord = new RegExp(`^${spaced}`, 'u');
const endsWord = new RegExp(`${spaced}$`, 'u');

/** What is left of a match once its Markdown is drawn: words and symbols, but no punctuation. */
const pieces = /[\p{L}\p{N}\p{M}]+|[+#%$@&=]|(?![`~|<>^])\p{S}/gu;

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Finds in a drawn message the matches that the server found in its source, as whole words. */
export function patternOf(matches: string[]): RegExp | undefined {
  const alternatives = matches
    .map((match) => match.trim())
    .filter(Boolean)
    .map((match) => {
      const body = (match.match(pieces) ?? [match]).map(escaped).join('[^\\p{L}\\p{N}]{0,20}?');
      const before = startsWord.test(match) ? `(?<!${spaced})` : '';
      const after = endsWord.test(match) ? `(?!${spaced})` : '';
      return before + body + after;
    });
  return alternatives.length ? new RegExp(alternatives.join('|'), 'giu') : undefined;
}
