const length = 320;
const lead = 60;

/** Matches a question's words by their starts, which stands in for the server's stems. */
function patternOf(question: string): RegExp {
  const words = question.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => word.length > 3 || !/^[a-z]+$/i.test(word));
  const starts = (telling.length ? telling : words).map((word) =>
    /^\p{Script=Latin}{6,}$/u.test(word) ? `${word.slice(0, -2)}\\p{L}*` : word,
  );
  return new RegExp(`(${starts.join('|') || '(?!)'})`, 'giu');
}

/** A passage in pieces, of which every second one matches the question. */
export function marked(passage: string, question: string): string[] {
  return passage.split(patternOf(question));
}

/** The part of a passage that has most of the question's words. */
export function excerpt(passage: string, question: string): string {
  const text = passage.replace(/\s+/g, ' ');
  const matches = [...text.matchAll(patternOf(question))];
  let best = { start: 0, words: 0 };
  for (const { index } of matches) {
    const near = matches.filter((other) => other.index >= index && other.index < index + length - lead);
    const words = new Set(near.map(([word]) => word.toLowerCase())).size;
    if (words > best.words) best = { start: Math.max(0, index - lead), words };
  }
  const space = text.indexOf(' ', best.start);
  const start = best.start && space >= 0 && space < best.start + lead ? space + 1 : best.start;
  return `${start ? '…' : ''}${text.slice(start, start + length)}${start + length < text.length ? '…' : ''}`;
}
