import { literalSpans } from './formula';
import { UNSPACED } from './scripts';

/** Stands for any letter in marked's mask: the copy of a text in which it looks for the marks of emphasis. */
export const LETTER = 'a';

const PUNCTUATION = /^(?![*_~])[\p{P}\p{S}]$/u;

/** Hides the stars and underscores of formulas. */
export function maskFormulas(mask: string, source: string): string {
  let masked = '';
  for (const { start, end, isCode } of literalSpans(source)) {
    if (!isCode) masked += `${mask.slice(masked.length, start)}$${LETTER.repeat(end - start - 2)}$`;
  }
  return masked + mask.slice(masked.length);
}

/**
 * CommonMark wants a space outside `**` when there is punctuation inside, as in `**Note:** text`. Scripts without
 * spaces cannot give one, so beside them the punctuation passes for a letter.
 */
export function maskUnspacedPunctuation(mask: string): string {
  if (!UNSPACED.test(mask)) return mask;
  const units = mask.split('');
  for (const { 0: run, index: start } of mask.matchAll(/\*+|~+/g)) {
    const end = start + run.length;
    const before = [...mask.slice(Math.max(0, start - 2), start)].at(-1) ?? '';
    const [after = ''] = mask.slice(end, end + 2);
    if (!UNSPACED.test(before + after)) continue;
    if (PUNCTUATION.test(before)) units.fill(LETTER, start - before.length, start);
    if (PUNCTUATION.test(after)) units.fill(LETTER, end, end + after.length);
  }
  return units.join('');
}
