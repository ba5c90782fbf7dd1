import { auth } from '../lib/api';
import { storageKey } from '../lib/base';

/** Why this browser shows no notifications, whatever the user chooses here. */
export function obstacle(): 'insecure' | 'unsupported' | 'blocked' | undefined {
  if (!isSecureContext) return 'insecure';
  if (!('Notification' in window)) return 'unsupported';
  return Notification.permission === 'denied' ? 'blocked' : undefined;
}

/** The permission is a browser's, so the choice is kept there too. */
const choiceKey = () => storageKey(`chatkeep.${auth.user?.id}.notify`);

export function notificationsAreOn(): boolean {
  return !obstacle() && Notification.permission === 'granted' && localStorage.getItem(choiceKey()) !== null;
}

/** Call it from a click or a key press, since the browser may have to ask. */
export async function setNotifications(on: boolean) {
  if (on && (await Notification.requestPermission()) === 'granted') localStorage.setItem(choiceKey(), 'on');
  else localStorage.removeItem(choiceKey());
}
