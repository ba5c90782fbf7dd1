import hljs from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import nginx from 'highlight.js/lib/languages/nginx';
import powershell from 'highlight.js/lib/languages/powershell';
import './highlight.css';

hljs.registerLanguage('dockerfile', dockerfile);
hljs.registerLanguage('nginx', nginx);
hljs.registerLanguage('powershell', powershell);
hljs.registerAliases(['svelte', 'vue'], { languageName: 'xml' });

// Past this, colouring would block the page for longer than it is worth.
const MAX_LENGTH = 50_000;
// Grammars take time that grows with the square of a line, or of a stretch without punctuation.
const STRETCHES = [/.+/g, /[\w\s]+/g];
const MAX_STEPS_PER_CHARACTER = 1000;

function isAffordable(code: string): boolean {
  if (code.length > MAX_LENGTH) return false;
  const stretches = STRETCHES.flatMap((pattern) => code.match(pattern) ?? []);
  const steps = stretches.reduce((sum, stretch) => sum + stretch.length ** 2, 0);
  return steps <= MAX_STEPS_PER_CHARACTER * code.length;
}

/** The code as escaped, coloured HTML, or `undefined` if it should stay plain. */
export function highlight(code: string, language: string): string | undefined {
  if (!hljs.getLanguage(language) || !isAffordable(code)) return undefined;
  return hljs.highlight(code, { language }).value;
}
