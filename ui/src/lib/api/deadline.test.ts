import { expect, test } from 'vitest';
import { requestTimeout, timeoutFor } from './deadline';

test('an upload gets time for its bytes, as a form or as JSON', () => {
  const form = new FormData();
  form.append('files', new File([new Uint8Array(1_000_000)], 'photo.png'));
  expect(timeoutFor(undefined)).toBe(requestTimeout);
  expect(timeoutFor(form)).toBe(requestTimeout + 100_000);
  expect(timeoutFor({ content: 'é'.repeat(500_000) })).toBeGreaterThan(requestTimeout + 100_000);
});
