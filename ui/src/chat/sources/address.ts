import type { Source } from '../../lib/api';

/** Where a source is on the web. Its `url` comes from a model or a tool, so only http and https count. */
export function webAddress({ url = '' }: Source): URL | undefined {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}
