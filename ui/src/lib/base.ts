// Chatkeep may be served under a path such as /chat/. Paths in the code leave that out, and get it from here.

// The server gives the page a <base>. Unit tests have none.
const element = globalThis.document?.querySelector('base');

/** The path of the app's root, without the last slash: "/chat", or "" at the root of a host. */
export const base = element ? new URL(element.href).pathname.slice(0, -1) : '';

// A relative <base> would lead elsewhere once the router has changed the address.
if (element) element.href = `${base}/`;

/** Turns a path of the app or the API into one for an `href`. Any other address stays as it is. */
export function withBase(path: string): string {
  return path.startsWith('/') && !path.startsWith('//') ? base + path : path;
}

/** The app's own path for one in the browser's address, if it lies under the app's root. */
export function withoutBase(path: string): string | undefined {
  return `${path}/`.startsWith(`${base}/`) ? path.slice(base.length) || '/' : undefined;
}

/** The name for something that the browser keeps, which another Chatkeep on the same host must not share. */
export function storageKey(name: string): string {
  return name + base;
}
