import type { Plugin, UserConfig } from 'vite';

/** Mermaid's files have a folder of their own. Each kind of diagram is a file, fetched when it is first drawn. */
const DIAGRAM_FOLDER = 'assets/diagrams/';

/** Leaves out Mermaid's drawings in text characters, which the app never asks for. */
function withoutTextDrawings(): Plugin {
  return {
    name: 'without-text-drawings',
    transform: {
      filter: { id: /node_modules\/(?:mermaid|@mermaid-js)\//, code: 'ascii' },
      handler: (code) => ({
        map: null,
        code: code.replace(/\bimport\("[./]+ascii\b[^"]*"\)/g, 'Promise.reject()'),
      }),
    },
  };
}

export const diagramWorker: UserConfig['worker'] = {
  format: 'es',
  plugins: () => [withoutTextDrawings()],
  rolldownOptions: {
    output: {
      entryFileNames: `${DIAGRAM_FOLDER}[name]-[hash].js`,
      chunkFileNames: `${DIAGRAM_FOLDER}[name]-[hash].js`,
    },
  },
};
