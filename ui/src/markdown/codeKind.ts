/** What a block of code can be shown as, other than its text. */
export function kindOfCode(language: string, code: string): 'diagram' | 'html' | 'svg' | undefined {
  const name = language.toLowerCase();
  if (name === 'mermaid') return 'diagram';
  if (name === 'html' || name === 'svg') return name;
  if (name !== '' && name !== 'xml') return undefined;
  const start = code.slice(0, 300);
  if (/^\s*(?:<\?xml[^>]*>\s*)?<svg[\s>]/.test(start)) return 'svg';
  return /^\s*<(?:!doctype html|html)[\s>]/i.test(start) ? 'html' : undefined;
}
