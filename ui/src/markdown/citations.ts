import type { MarkdownNode } from './tree';

/** `[1]`, or several numbers in one pair of brackets. app/markup/citation.go has the same pattern. */
const CITATION = /(\[[1-9]\d{0,2}(?:(?:, ?|[-–])[1-9]\d{0,2}){0,9}\])/;

/** Cuts text into its citations and what lies between them. Whether a number has a source is decided later. */
export function withCitations(text: string): MarkdownNode[] {
  return splitAround(text, CITATION, (brackets) => {
    const number = Number(brackets.slice(1, -1));
    if (number) return [{ kind: 'citation', text: brackets, number }];
    return splitAround(brackets, /(\d+)/, (text) => [{ kind: 'citation', text, number: Number(text) }]);
  });
}

function splitAround(
  text: string,
  group: RegExp,
  convert: (match: string) => MarkdownNode[],
): MarkdownNode[] {
  return text.split(group).flatMap((part, index): MarkdownNode[] => {
    if (index % 2) return convert(part);
    return part ? [{ kind: 'text', text: part }] : [];
  });
}
