import { closeNetwork, standInForBrowser } from './guard';

/** The start of a link or a frame, in HTML or with XML's prefix. */
const FORBIDDEN_TAG = /<(?:[^\s<>/:]*:)?(?:link|i?frame)(?![^\s/>])/i;

const SVG_STYLE =
  '<style>body { display: grid; place-items: center; height: 100vh; margin: 0 }' +
  'body > svg { max-width: 100vw; max-height: 100vh }</style>';

/** What public/preview.html puts in its frame. */
export interface PreviewPage {
  html: string;
  sandbox: string;
}

/** Without Trusted Types, a script could not be kept from the network, so none runs. */
export const runsScripts = 'trustedTypes' in globalThis;

export function previewPage(source: string, kind: 'html' | 'svg', scripts = runsScripts): PreviewPage {
  // The text is changed and not a parsed tree, which could read differently once it had been written out again.
  const markup = source.replace(new RegExp(FORBIDDEN_TAG, 'gi'), '<meta');
  const guard = `<script>(${closeNetwork})(${FORBIDDEN_TAG});(${standInForBrowser})()</script>`;
  return {
    html: `<!doctype html>${scripts ? guard : ''}${kind === 'svg' ? SVG_STYLE : ''}${markup}`,
    // A form needs its permission even to tell the page's script that it was submitted.
    sandbox: scripts ? 'allow-scripts allow-forms allow-modals' : '',
  };
}
