import type { Source } from '../../lib/api';
import { pageNoun } from '../../lib/pageNoun';

/** Where in its file a source is, such as "slide 3". A file without pages has no such place. */
export function placeOf({ title, file, page }: Source): string | undefined {
  return page ? `${pageNoun(file ?? title) ?? 'page'} ${page}` : undefined;
}
