/**
 * Gives something that covers the whole screen an entry in the browser's history, so that Back closes it and stays
 * on the page. Gives the function to call once it has closed, by whatever means.
 */
export function closeOnBack(close: () => void): () => void {
  history.pushState({ ...history.state, covered: true }, '');
  addEventListener('popstate', close);
  return () => {
    removeEventListener('popstate', close);
    if (history.state?.covered) history.back();
  };
}
