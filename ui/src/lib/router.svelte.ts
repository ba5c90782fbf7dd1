import { base, withBase, withoutBase } from './base';

// The page also comes for /chat without its slash, and for a path without the prefix from a server asked directly.
if (!location.pathname.startsWith(`${base}/`)) {
  const path = withoutBase(location.pathname) ?? location.pathname;
  history.replaceState(history.state, '', withBase(path) + location.search + location.hash);
}

let url = $state.raw(new URL(location.href));

function readLocation() {
  url = new URL(location.href);
}

/** Its paths are the app's own, without the base. */
export const router = {
  get path() {
    return withoutBase(url.pathname) ?? '/';
  },
  get query() {
    return url.searchParams;
  },
  go(to: string, { replace = false } = {}) {
    const address = withBase(to);
    const same = new URL(address, location.href).href === location.href;
    history[replace || same ? 'replaceState' : 'pushState'](null, '', address);
    readLocation();
  },
  setQuery(name: string, value: string | null) {
    const next = new URL(url);
    if (value === null) next.searchParams.delete(name);
    else next.searchParams.set(name, value);
    router.go(router.path + next.search + next.hash, { replace: true });
  },
  /** Keeps a value with the present entry of the browser's history, for when Back or Forward returns to it. */
  leaveNote(name: string, value: unknown) {
    history.replaceState({ ...history.state, [name]: value }, '');
  },
  /** Gives that value, once. */
  takeNote<T>(name: string): T | undefined {
    const value = history.state?.[name];
    if (value !== undefined) router.leaveNote(name, undefined);
    return value;
  },
};

/** The values of a pattern's `:name` segments, or null when the path does not fit the pattern. */
export function matchPath(pattern: string, path: string): Record<string, string> | null {
  const expression = pattern.replace(/:(\w+)/g, '(?<$1>[^/]+)');
  const match = new RegExp(`^${expression}/?$`).exec(path);
  return match && { ...match.groups };
}

/** Makes plain links to the app's own pages navigate without a reload. */
export function startRouter(isPage: (path: string) => boolean) {
  addEventListener('popstate', readLocation);
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    if (!link || link.origin !== location.origin || link.target || link.hasAttribute('download')) return;
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    const path = withoutBase(link.pathname);
    if (!path || !isPage(path)) return;
    event.preventDefault();
    router.go(path + link.search + link.hash);
  });
}
