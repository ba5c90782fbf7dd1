/** A module that is fetched the first time something reads it, and is `undefined` until then. Reads are reactive. */
export function lazy<Module>(load: () => Promise<Module>): () => Module | undefined {
  let module = $state.raw<Module>();
  let loading = false;
  return () => {
    if (!loading) {
      loading = true;
      // Offline, the page does without it, and a later read tries again.
      load().then(
        (loaded) => (module = loaded),
        () => (loading = false),
      );
    }
    return module;
  };
}
