import { toast, toastError, toastLifetime } from '../components/toast.svelte';
import { t } from '../lib/i18n';
import { layout } from '../shell/layout.svelte';
import { store } from '../sync';
import { deleteChatLater } from '../sync/actions';

/** Takes a quick chat's tab away and, in the same frame, offers to bring it back. The offer outlives the overlay. */
export function closeTab(id: string): Promise<void> {
  const workspace = store.workspace;
  const { title, saved, undo } = deleteChatLater(id, toastLifetime + 500);

  async function restore() {
    if (!(await undo())) return toast(t('“{title}” has been deleted already.', { title }), { error: true });
    if (store.workspace?.id !== workspace?.id)
      return toast(t('“{title}” is back in {name}.', { title, name: workspace?.name ?? '' }));
    layout.quickChat = id;
    layout.quickChatsOpen = true;
  }

  toast(t('Quick chat “{title}” deleted', { title }), {
    action: { label: t('Undo'), run: () => restore().catch(toastError) },
    isUndo: true,
  });
  return saved;
}
