import { kindOf } from './fileKinds';
import { plural, t } from './i18n';

export const hasPages = (name: string) => ['pdf', 'slides', 'sheet'].includes(kindOf(name) ?? '');

/** "page 3", or "slide 3" or "sheet 3" in a file whose pages are called so. */
export function namePage(name: string, number: number): string {
  const kind = kindOf(name);
  if (kind === 'slides') return t('slide {number}', { number });
  return kind === 'sheet' ? t('sheet {number}', { number }) : t('page {number}', { number });
}

export function countPages(name: string, count: number): string {
  const kind = kindOf(name);
  if (kind === 'slides') return plural(count, '{count} slide', '{count} slides');
  if (kind === 'sheet') return plural(count, '{count} sheet', '{count} sheets');
  return plural(count, '{count} page', '{count} pages');
}
