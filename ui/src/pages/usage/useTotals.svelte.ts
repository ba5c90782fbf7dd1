import { toastError } from '../../components/toast.svelte';
import { pb, requestHeaders, slowRequest } from '../../lib/api';
import { t } from '../../lib/i18n';
import { useQuery } from '../../sync/query.svelte';
import { withQuery } from '../history/chats';
import type { Period } from './periods';
import type { Dimension, Total } from './usage';

const pollInterval = 15_000;

export type Totals = ReturnType<typeof useTotals>;

/** A report by one dimension, kept current, and the way to download it. */
export function useTotals(by: Dimension, filter: () => Period & { user: string }) {
  const path = (format?: string) => withQuery('/api/chat/usage', { ...filter(), by, format });
  const query = useQuery<{ items: Total[] }>(path, () => pollInterval);

  async function download() {
    const name = `usage-by-${by}-${filter().from}.csv`;
    const response = await fetch(pb.buildURL(path('csv')), { headers: requestHeaders(), ...slowRequest() });
    if (!response.ok) throw new Error(t('The file could not be made. Reload the page and try again.'));
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement('a'), { href, download: name }).click();
    // Safari reads the address only after the click has returned.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  return {
    by,
    download: () => download().catch(toastError),
    get items() {
      return query.data?.items;
    },
    get error() {
      return query.error;
    },
    get loading() {
      return query.loading;
    },
  };
}
