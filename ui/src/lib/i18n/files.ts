import { storageKey } from '../base';

/** A sentence for each plural category that the language has. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>>;

/** A language's file: each English text with its translation. */
export interface Translations {
  /** A text with a count is under its English plural. */
  app: Record<string, string | PluralForms>;
  server: Record<string, string>;
}

export const english: Translations = { app: {}, server: {} };

const found = import.meta.glob<string>('./languages/*.json', {
  query: '?url',
  import: 'default',
  eager: true,
});
const urls = new Map(Object.entries(found).map(([path, url]) => [path.split(/[/.]/).at(-2)!, url]));

/** The tags of the languages that the app speaks. English is in the source and has no file. */
export const languages = ['en', ...urls.keys()];

/** The last file that was used is kept, so that the app starts in its language at once, and offline. */
const keptKey = storageKey('chatkeep.translations');
const timeout = 10_000;

interface Kept {
  tag: string;
  /** It has a hash of the file in it, and so changes with an upgrade. */
  url: string;
  translations: Translations;
}

export async function loadTranslations(tag: string): Promise<Translations> {
  const url = urls.get(tag);
  if (!url) return english;
  const kept = readKept();
  if (kept?.url === url && import.meta.env.PROD) return kept.translations;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(timeout) });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    const translations: Translations = await response.json();
    keep({ tag, url, translations });
    return translations;
  } catch (error) {
    // The file of an earlier version still has nearly every text.
    if (kept?.tag === tag) return kept.translations;
    throw error;
  }
}

function readKept(): Kept | undefined {
  try {
    return JSON.parse(localStorage.getItem(keptKey) ?? '');
  } catch {
    return undefined;
  }
}

function keep(file: Kept) {
  try {
    localStorage.setItem(keptKey, JSON.stringify(file));
  } catch {
    // With storage full, the file is fetched again at the next start.
  }
}
