import { ClientResponseError } from 'pocketbase';
import { expect, test } from 'vitest';
import { errorMessage } from './errors';

const answer = (status: number, response: object) => new ClientResponseError({ status, response });
const refusal = (field: string, code: string, params?: object) =>
  answer(400, { message: 'Failed to create record.', data: { [field]: { code, message: 'Raw.', params } } });

test.each([
  [new TypeError('Failed to fetch'), 'cannot be reached'],
  [new TypeError('NetworkError when attempting to fetch resource.'), 'cannot be reached'],
  [new TypeError('Load failed'), 'cannot be reached'],
  [new DOMException('signal timed out', 'TimeoutError'), 'cannot be reached'],
  [new DOMException('', 'QuotaExceededError'), 'no room'],
  [answer(0, {}), 'cannot be reached'],
  [answer(502, {}), 'cannot be reached'],
  [answer(413, {}), 'too large'],
  [answer(500, { message: 'Something went wrong while processing your request.' }), 'its log'],
  [answer(404, { message: "The requested resource wasn't found." }), 'has been deleted'],
  [answer(400, { message: 'Failed to create record.', data: {} }), 'refused'],
  [answer(503, { message: 'The server is stopping.' }), 'The server is stopping.'],
  [refusal('email', 'validation_not_unique'), 'This email is already in use.'],
  [refusal('name', 'validation_max_text_constraint', { max: 1000 }), 'at most 1,000 characters'],
  [refusal('url', 'validation_invalid_value'), 'Raw.'],
  [new Error('The email or the password is wrong.'), 'The email or the password is wrong.'],
])('%s is worded for people', (error, words) => {
  expect(errorMessage(error)).toContain(words);
});
