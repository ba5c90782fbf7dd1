import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';
import { diagramWorker } from './build/diagrams.ts';
import { katexFonts } from './build/katexFonts.ts';
import { serviceWorker } from './build/serviceWorker.ts';
import { withoutUnusedCode } from './build/unusedCode.ts';

const server = 'http://127.0.0.1:8090';

export default defineConfig({
  // Every address is relative, so that one build works under any path.
  base: './',
  plugins: [svelte(), katexFonts(), withoutUnusedCode(), serviceWorker()],
  worker: diagramWorker,
  build: {
    outDir: '../pb_public',
    emptyOutDir: true,
    // The content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    // To preload a page's modules, the first screen would have to list them all.
    modulePreload: false,
  },
  server: { proxy: { '/api': server, '/_/': server } },
  test: { include: ['{src,i18n}/**/*.test.ts'], testTimeout: 30_000 },
});
