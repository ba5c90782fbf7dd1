import { createHash } from 'node:crypto';
import type { Plugin } from 'vite';

const FILE_NAME = 'sw.js';
// Maths, highlighting and diagrams outweigh the rest of the app, and text is readable without them.
// They are kept on first use. Of the languages, the app keeps the one in use itself.
const ON_DEMAND = /\/(?:typeset|highlight|KaTeX_\w+)-|\/diagrams\/|\.json$/;

/** Builds the service worker, and tells it which files make up this version of the app. */
export function serviceWorker(): Plugin {
  return {
    name: 'service-worker',
    apply: 'build',
    enforce: 'post',
    buildStart() {
      this.emitFile({ type: 'chunk', id: 'src/pwa/worker.ts', fileName: FILE_NAME });
    },
    generateBundle(_, bundle) {
      const worker = bundle[FILE_NAME];
      if (worker?.type !== 'chunk') return this.error(`${FILE_NAME} was not built`);
      const assets = Object.keys(bundle)
        .filter((name) => name.startsWith('assets/'))
        .sort();
      const build = {
        version: createHash('sha256').update(assets.join()).digest('hex').slice(0, 12),
        files: ['./', 'logo.svg', ...assets.filter((name) => !ON_DEMAND.test(name))],
      };
      worker.code = `const BUILD=${JSON.stringify(build)};${worker.code}`;
    },
  };
}
