// `npm run missing -- nl` brings that language's file in step with the source, and lists what it still lacks.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import type { Translations } from '../src/lib/i18n/files';
import { filesIn, readSources } from './source';
import { faultsOf, languagesFolder, pluralForms, textsOf } from './texts';

const texts = textsOf(readSources()).sort((a, b) => a.english.localeCompare(b.english, 'en'));
const named = process.argv.slice(1);
const tags = named.length
  ? named
  : filesIn(languagesFolder, /\.json$/).map((path) => path.split(/[/.]/).at(-2)!);

for (const tag of Intl.getCanonicalLocales(tags)) {
  const path = `${languagesFolder}/${tag}.json`;
  const before: Partial<Translations> = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  const after = { app: {}, server: {} } as Record<keyof Translations, Record<string, never>>;
  for (const { section, english, counted } of texts) {
    const blank = counted ? Object.fromEntries(pluralForms(tag).map((form) => [form, ''])) : '';
    Object.assign(after[section], { [english]: before[section]?.[english] ?? blank });
  }
  writeFileSync(
    path,
    await format(JSON.stringify(after), { ...(await resolveConfig(path)), filepath: path }),
  );

  const faults = faultsOf(after, tag, texts);
  console.log([...faults, `${path}: ${faults.length} to do`].join('\n'));
}
