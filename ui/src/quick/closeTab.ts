import { toast, toastError, toastLifetime } from '../components/toast.svelte';
import { layout } from '../shell/layout.svelte';
import { store } from '../sync';
import { deleteChatLater } from '../sync/actions';

/** Takes a quick chat's tab away and, in the same frame, offers to bring it back. The offer outlives the overlay. */
export function closeTab(id: string): Promise<void> {
  const workspace = store.workspace;
  const { title, saved, undo } = deleteChatLater(id, toastLifetime + 500);

  async function restore() {
    if (!(await undo())) return toast(`“${title}” has been deleted already.`, { error: true });
    if (store.workspace?.id !== workspace?.id) return toast(`“${title}” is back in ${workspace?.name}.`);
    layout.quickChat = id;
    layout.quickChatsOpen = true;
  }

  toast(`Quick chat “${title}” deleted`, {
    action: { label: 'Undo', run: () => restore().catch(toastError) },
  });
  return saved;
}
