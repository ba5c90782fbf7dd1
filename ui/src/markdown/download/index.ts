import { formatNumber, t } from '../../lib/i18n';
import { saveBlob } from '../../lib/saveBlob';
import { draw } from '../diagram/draw';
import type { MarkdownNode } from '../tree';
import { csvOf } from './csv';
import { fileNameOf } from './fileName';

// With a type of text, some browsers add ".txt" to a name that they do not know.
const save = (text: string, name: string) =>
  saveBlob(new Blob([text], { type: 'application/octet-stream' }), name);

export function downloadCode(info: string, code: string) {
  save(`${code}\n`, fileNameOf(info, code));
}

/** In the light theme, since a picture has no background and most documents are white. */
export async function downloadDiagram(source: string) {
  const drawing = await draw({ source, dark: false, narrow: false });
  if (!drawing || 'failure' in drawing) {
    throw new Error(t('The diagram did not load. You may be offline, or Chatkeep has been updated.'));
  }
  save(drawing.svg, 'diagram.svg');
}

export function downloadTable(sections: MarkdownNode[]) {
  save(csvOf(sections, formatNumber(0.5).includes(',') ? ';' : ','), 'table.csv');
}
