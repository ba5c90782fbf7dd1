import type { SearchHit } from '../lib/api';

export function isBackstage(hit: SearchHit): boolean {
  return hit.role === 'tool' || hit.role === 'system';
}

/** Where a hit is shown, under a path such as `/chats`: at its message, with the words that matched marked. */
export function hitAddress(path: string, hit: SearchHit): string {
  if (!hit.message) return `${path}/${hit.session}`;
  const query = new URLSearchParams({ m: hit.message });
  if (isBackstage(hit)) query.set('tools', 'true');
  const characters = [...hit.snippet];
  const words = hit.highlights.map(([start, end]) => characters.slice(start, end).join(''));
  for (const word of new Set(words)) query.append('mark', word);
  return `${path}/${hit.session}?${query}`;
}
