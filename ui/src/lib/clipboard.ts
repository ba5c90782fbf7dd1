import { t } from './i18n';

/** Copies text, or rejects if the browser refuses. Call it from a click or a key press. */
export async function copyText(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);

  // Plain HTTP has no clipboard API. Answering the copy event, rather than selecting a hidden field,
  // leaves focus where it is, so this works inside a dialog too.
  const fill = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  if (!copied) throw new Error(t('The browser did not allow copying.'));
}
