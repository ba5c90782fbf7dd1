// Mermaid runs here, where a costly layout cannot freeze the page, and a diagram's text has no page to reach.
import mermaid, { MermaidError, type InitializeConfig } from 'mermaid';
import type { Drawing, Order } from './drawing';

const CONFIG = {
  // A downloaded picture then holds no address of another site.
  securityLevel: 'stricter',
  // A theme that the diagram chose could be unreadable on the app's background.
  secure: ['theme', 'darkMode'],
  // The width of the text's column. Mermaid's own, 1,200, would always scroll.
  gantt: { useWidth: 700 },
  limits: { maxSourceLength: 20_000, maxNodes: 500, maxEdges: 500 },
} satisfies InitializeConfig;

const PHONE_WIDTH = 420;

/** Mermaid reports one of its files that did not arrive as a fault of its own, in the browser's words. */
function isFailedImport({ code, message, cause }: MermaidError): boolean {
  return code === 'INTERNAL' && /import.* module|module.* import/i.test(`${message} ${cause}`);
}

async function draw({ source, dark, narrow }: Order): Promise<Drawing> {
  try {
    const { svg, width, height } = await mermaid.render('diagram', source, {
      config: { ...CONFIG, theme: dark ? 'dark' : 'default' },
      availableWidth: narrow ? PHONE_WIDTH : undefined,
    });
    return { svg, width, height };
  } catch (error) {
    if (!(error instanceof MermaidError) || isFailedImport(error)) return { failure: 'notLoaded' };
    if (error.code === 'LIMIT') return { failure: 'tooLarge' };
    return {
      failure: 'invalid',
      detail: error.code === 'SYNTAX' ? error.message.split('\n', 1)[0] : undefined,
    };
  }
}

addEventListener('message', async ({ data }: MessageEvent<Order>) => postMessage(await draw(data)));
