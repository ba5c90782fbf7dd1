import katex from 'katex';
import 'katex/dist/katex.min.css';

const MAX_LENGTH = 10_000;
/** A macro, or a count of columns, can make a short formula into millions of elements. */
const MULTIPLIES =
  /\\(?:[egx]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-z])|\{align(?:ed)?at\*?\}(?!\s*\{\d\d?\})/;

/** A formula's HTML, or `undefined` if it is not valid TeX or too costly. Commands that link or load something are off. */
export function typeset(tex: string, displayMode: boolean): string | undefined {
  if (tex.length > MAX_LENGTH || MULTIPLIES.test(tex)) return undefined;
  try {
    return katex.renderToString(tex, { displayMode, trust: false, strict: false, maxSize: 20 });
  } catch {
    return undefined;
  }
}
