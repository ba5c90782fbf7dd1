import katex from 'katex';
import 'katex/contrib/mhchem';
import 'katex/dist/katex.min.css';

const MAX_LENGTH = 10_000;
/** A macro, or a count of columns, can make a short formula into millions of elements. */
const MULTIPLIES =
  /\\(?:[egx]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-z])|\{align(?:ed)?at\*?\}(?!\s*\{\d\d?\})/;

/** KaTeX would show only the name of a command that it does not trust, without its arguments. */
function refuse(): never {
  throw new Error('The formula links or loads something');
}

/** To TeX, a percent sign hides the rest of its line. A model means the sign. */
const withoutComments = (tex: string) => tex.replace(/\\[^]|%/g, (mark) => (mark === '%' ? '\\%' : mark));

/** A formula's HTML, or `undefined` if it is not valid TeX, is too costly, or links or loads something. */
export function typeset(tex: string, displayMode: boolean): string | undefined {
  if (tex.length > MAX_LENGTH || MULTIPLIES.test(tex)) return undefined;
  try {
    return katex.renderToString(withoutComments(tex), {
      displayMode,
      trust: refuse,
      strict: false,
      maxSize: 20,
    });
  } catch {
    return undefined;
  }
}
