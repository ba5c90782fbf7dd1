type Watcher = typeof import('./watcher');

/** The watcher is loaded with the first reply. A tab that cannot load it does without marks. */
export function withWatcher(use: (watcher: Watcher) => void) {
  import('./watcher').then(use, console.warn);
}
