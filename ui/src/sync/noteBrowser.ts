import { pb, type User } from '../lib/api';

/** Notes this browser's time zone and language on the account, for the variables in instructions. */
export async function noteBrowser(user: User) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const browserLanguage = navigator.language;
  if (user.timeZone === timeZone && user.browserLanguage === browserLanguage) return;
  await pb.collection('users').update(user.id, { timeZone, browserLanguage });
}
