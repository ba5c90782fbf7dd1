import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ToolCall } from '../lib/api';
import { mergeCalls } from '../sync/toolCalls';
import { splitAtCalls } from './replyParts';

const call = (fields: Partial<ToolCall>) => ({ id: 'a', updated: '1', ...fields }) as ToolCall;

test('a reply is cut at code points, and loses no text and no call', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.array(fc.nat(20)), (text, offsets) => {
      const calls = offsets.map((offset) => call({ offset }));
      const parts = splitAtCalls(text, calls, []);
      let before = '';
      for (const part of parts) {
        before += part.text;
        for (const { offset } of part.calls) expect(before).toBe([...text].slice(0, offset).join(''));
      }
      expect(before).toBe(text);
      expect(parts.flatMap((part) => part.calls)).toHaveLength(calls.length);
    }),
    { seed: 1 },
  );
});

test('a seam counts from the start of its part', () => {
  const parts = splitAtCalls('One.\n\nTwo.', [call({ offset: 4 })], [2, 8]);
  expect(parts.map(({ seams }) => seams)).toEqual([[2], [4]]);
});

test('old news of a call changes nothing', () => {
  const held = [call({ status: 'started', updated: '2' })];
  expect(mergeCalls(held, [call({ status: 'pending', updated: '1' })])).toBe(held);
  expect(mergeCalls(held, [call({ status: 'approved', updated: '2' })])).toBe(held);
  expect(mergeCalls(held, [call({ status: 'done', updated: '2' }), call({ id: 'b' })])).toMatchObject([
    { id: 'a', status: 'done' },
    { id: 'b' },
  ]);
});
