import type { Source } from '../../lib/api';
import { namePage } from '../../lib/pages';

/** Where in its file a source is, such as "slide 3". A file without pages has no such place. */
export function placeOf({ title, file, page }: Source): string | undefined {
  return page ? namePage(file ?? title, page) : undefined;
}
