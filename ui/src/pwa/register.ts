import { withBase, withoutBase } from '../lib/base';
import { router } from '../lib/router.svelte';

// Installing downloads the rest of the app, which should not compete with the first screen.
const DELAY_MS = 1500;

/** Makes the app open offline. Browsers allow that only on HTTPS and localhost; elsewhere this does nothing. */
export function registerServiceWorker() {
  if (!import.meta.env.PROD || !('serviceWorker' in navigator)) return;
  setTimeout(() => navigator.serviceWorker.register(withBase('/sw.js')).catch(console.warn), DELAY_MS);
  // The worker names the page that a notification leads to.
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => router.go(withoutBase(data) ?? '/');
}
