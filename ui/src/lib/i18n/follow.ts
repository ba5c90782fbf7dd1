import { pb } from '../api';
import { storageKey } from '../base';
import { language, showLanguage } from './language.svelte';

/** The choice of whoever signed in here last, which the sign-in page keeps to. */
const choiceKey = storageKey('chatkeep.language');

async function showChosen() {
  const user = pb.authStore.record;
  const choice: string = (user ? user.language : localStorage.getItem(choiceKey)) ?? '';
  // Without its file the app stays as it is, and tries again once the browser is online.
  await showLanguage(choice).catch(console.warn);
  document.documentElement.lang = language().tag;
  document.documentElement.dir = language().isRightToLeft ? 'rtl' : 'ltr';
}

/** Keeps the app in the account's language, or else the browser's. It resolves once the first is ready. */
export function followLanguage(): Promise<void> {
  pb.authStore.onChange((_, user) => {
    void showChosen();
    if (user) localStorage.setItem(choiceKey, user.language ?? '');
  });
  for (const type of ['languagechange', 'online']) addEventListener(type, showChosen);
  return showChosen();
}
