import remend from 'remend';

// The time that remend takes grows with the square of a block's length.
const MAX_LENGTH = 4000;

/** Closes unfinished emphasis, code and links, and nothing that would look different once the reply has ended. */
export function repair(source: string): string {
  if (source.length > MAX_LENGTH) return source;
  return remend(source, {
    linkMode: 'text-only',
    katex: false,
    htmlTags: false,
    singleTilde: false,
    comparisonOperators: false,
  });
}
