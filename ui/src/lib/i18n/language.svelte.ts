import { english, languages, loadTranslations, type Translations } from './files';

const rightToLeftScripts = /Arab|Hebr|Thaa|Syrc|Nkoo|Adlm/;

interface Language {
  tag: string;
  /** Decides how dates and numbers look: the tag with the browser's region, such as de-CH. */
  locale: string;
  isRightToLeft: boolean;
  translations: Translations;
}

let current = $state.raw<Language>({ tag: 'en', locale: 'en', isRightToLeft: false, translations: english });
let latestRequest = 0;

/** The language on the screen. Reads are reactive. */
export const language = () => current;

/** The language for a tag such as pt-BR: one with that very tag, or else the one for pt. */
function closest(tag: string): string | undefined {
  return [tag, tag.split('-')[0]!].find((candidate) => languages.includes(candidate));
}

/** The account's choice comes first, and then the browser's languages in their order. */
export function chooseLanguage(
  choice: string,
  preferred: readonly string[],
): { tag: string; locale: string } {
  // Some systems report a tag such as en-US@posix, at which Intl throws.
  const browser = preferred.filter((tag) => /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?$/i.test(tag));
  const tag = [choice, ...browser].map(closest).find(Boolean);
  // Someone whose language is missing reads English, and keeps the dates and numbers that they are used to.
  if (!tag) return { tag: 'en', locale: browser[0] ?? 'en' };
  return { tag, locale: browser.find((candidate) => closest(candidate) === tag) ?? tag };
}

/** Loads a language and shows the app in it. If its file cannot be had, this rejects and nothing changes. */
export async function showLanguage(choice: string, browser = navigator.languages) {
  const request = ++latestRequest;
  const { tag, locale } = chooseLanguage(choice, browser);
  if (tag === current.tag && locale === current.locale) return;
  const translations = await loadTranslations(tag);
  if (request !== latestRequest) return;
  const isRightToLeft = rightToLeftScripts.test(new Intl.Locale(tag).maximize().script ?? '');
  current = { tag, locale, isRightToLeft, translations };
}
