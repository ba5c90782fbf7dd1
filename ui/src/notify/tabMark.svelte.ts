/** What stands before the page's title while the tab has news. */
export const tabMark = $state({ prefix: '' });
