import { errorMessage } from '../lib/api';
import { t } from '../lib/i18n';

interface Toast {
  message: string;
  error?: boolean;
  action?: { label: string; run: () => void };
  /** Its action also runs by the keys for Undo. */
  isUndo?: boolean;
  lifetime?: number;
}

export const toastLifetime = 7000;

let shown = $state.raw<Toast[]>([]);

export const toasts = {
  get shown() {
    return shown;
  },
  act(chosen: Toast) {
    chosen.action?.run();
    toasts.dismiss(chosen);
  },
  dismiss(gone: Toast) {
    shown = shown.filter((other) => other !== gone);
  },
};

export function toast(message: string, options: Omit<Toast, 'message'> = {}) {
  const added = { message, ...options };
  shown = [...shown.filter((other) => other.action || other.message !== message), added];
  setTimeout(() => toasts.dismiss(added), options.lifetime ?? toastLifetime);
}

/** Says what was done, and offers to undo it. If undoing fails, the offer stands beside the cause. */
export function toastUndo(message: string, undo: () => Promise<unknown>, lifetime?: number) {
  const action = {
    label: t('Undo'),
    run: () =>
      void undo().catch((cause) => toast(errorMessage(cause), { action, isUndo: true, error: true })),
  };
  toast(message, { action, isUndo: true, lifetime });
}

/** Tells the user why something failed. Fits `promise.catch(toastError)`. */
export function toastError(error: unknown) {
  toast(errorMessage(error), { error: true });
}
