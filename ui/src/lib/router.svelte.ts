let url = $state.raw(new URL(location.href));

function readLocation() {
  url = new URL(location.href);
}

export const router = {
  get path() {
    return url.pathname;
  },
  get query() {
    return url.searchParams;
  },
  go(to: string, { replace = false } = {}) {
    const same = new URL(to, location.href).href === location.href;
    history[replace || same ? 'replaceState' : 'pushState'](null, '', to);
    readLocation();
  },
  setQuery(name: string, value: string | null) {
    const next = new URL(url);
    if (value === null) next.searchParams.delete(name);
    else next.searchParams.set(name, value);
    router.go(next.href, { replace: true });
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
    if (link.getAttribute('href')?.startsWith('#') || !isPage(link.pathname)) return;
    event.preventDefault();
    router.go(link.href);
  });
}
