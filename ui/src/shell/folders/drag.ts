// Dragging chats to a folder, or out of one. The Move dialog does the same for keyboards and fingers.
import type { Attachment } from 'svelte/attachments';
import { on } from 'svelte/events';
import { toastError } from '../../components/toast.svelte';
import type { Session } from '../../lib/api';
import { plural } from '../../lib/i18n';
import { store } from '../../sync';
import type { Selection } from '../selection/selection.svelte';

/** Marks a drag as this one. Its row may be gone when it ends, so nothing depends on `dragend`. */
const dragType = 'application/x-chatkeep-chats';
const thisDrag = () => `${dragType}-${dragged?.key}`;

let dragged: { key: number; chats: Session[]; selection?: Selection } | undefined;

/** A chat that is selected takes the other selected ones along. */
export function startDrag({ dataTransfer }: DragEvent, chat: Session, selection: Selection) {
  const key = Date.now();
  dragged = selection.has(chat.id) ? { key, chats: selection.chats, selection } : { key, chats: [chat] };
  dataTransfer?.setData(thisDrag(), chat.id);
  if (dragged.chats.length < 2) return;
  const label = document.body.appendChild(document.createElement('span'));
  label.className = 'badge';
  label.style.cssText = 'position: fixed; top: -9rem';
  label.textContent = plural(dragged.chats.length, '{count} chat', '{count} chats');
  dataTransfer?.setDragImage(label, 0, 0);
  setTimeout(() => label.remove());
}

/** Makes an element take dropped chats into a folder, or into none. It has `data-drop` while they are over it. */
export function dropInto(folder?: { id: string; name: string }): Attachment<HTMLElement> {
  const id = folder?.id ?? '';
  const takes = ({ dataTransfer }: DragEvent) =>
    !!dataTransfer?.types.includes(thisDrag()) && !!dragged?.chats.some((chat) => chat.folder !== id);

  async function drop({ chats, selection }: NonNullable<typeof dragged>) {
    const { id: workspace, name } = store.workspace!;
    const { moveChats } = await import('../selection/changeChats');
    await moveChats(chats, { workspace, folder: id, name: folder?.name ?? name });
    selection?.end();
  }

  return (element) => {
    function over(event: DragEvent) {
      if (!takes(event)) return;
      event.preventDefault();
      element.toggleAttribute('data-drop', true);
    }
    const listeners = [
      on(element, 'dragenter', over),
      on(element, 'dragover', over),
      on(element, 'dragleave', ({ relatedTarget }) => {
        if (!element.contains(relatedTarget as Node | null)) element.removeAttribute('data-drop');
      }),
      on(element, 'drop', (event) => {
        element.removeAttribute('data-drop');
        if (!takes(event)) return;
        event.preventDefault();
        drop(dragged!).catch(toastError);
      }),
    ];
    return () => listeners.forEach((remove) => remove());
  };
}
