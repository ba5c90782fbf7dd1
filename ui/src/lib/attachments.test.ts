import { expect, test } from 'vitest';
import { prepareAttachment, toFile } from './attachments';

// Pictures need a real decoder, so tests/browser covers them.

test.each([
  new File(['const a = 1;\n'], 'main.ts', { type: 'video/mp2t' }),
  new File(['all:\n\ttrue\n'], 'Makefile'),
  new File(['<svg/>'], 'logo.svg', { type: 'image/svg+xml' }),
  new File([new Uint8Array([0xff, 0xfe, 0x61, 0])], 'notepad.txt'),
  new File(['a' + 'é'.repeat(5000)], 'accents.txt'),
  new File([new Uint8Array([0x63, 0xe9, 0x0a])], 'windows-1252.csv'),
  new File(['%PDF-1.7\n\0'], 'paper.PDF'),
  new File(['PK\x03\x04\x14\x00'], 'letter.docx'),
])('$name passes untouched', async (file) => {
  const prepared = toFile(await prepareAttachment(file));
  expect([prepared.name, prepared.type]).toEqual([file.name, file.type]);
  expect(new Uint8Array(await prepared.arrayBuffer())).toEqual(new Uint8Array(await file.arrayBuffer()));
});

test('a file that release 1 stored is sent as it is', () => {
  const stored = new File(['Some notes'], 'notes.txt');
  expect(toFile(stored)).toBe(stored);
});

test.each([
  [new File([], 'blank.txt'), '“blank.txt” is empty.'],
  [new File(['\0'], 'letter.doc'), 'old .doc format. Save it as .docx'],
  [new File(['PK\x03\x04\x14\x00'], 'photos.zip'), 'only images, text, PDF'],
  [new File([new Uint8Array(100 * 1024 * 1024 + 1)], 'big.pdf'), 'is 100.1 MB. The limit is 100 MB.'],
  [new File(['PK\x03\x04\x14\x00'], 'renamed.txt', { type: 'text/plain' }), 'only images, text, PDF'],
])('refusal %#', async (file, message) => {
  await expect(prepareAttachment(file)).rejects.toThrow(message);
});
