import { expect, test } from 'vitest';
import { patternOf } from './pattern';

test.each([
  ['cat', 'Concatenate a Cat, cats and a cat.', ['Cat', 'cat']],
  ['quick, **brown** fox', 'A quick, \nbrown\n fox', ['quick, \nbrown\n fox']],
  ['C++', 'C and C++', ['C++']],
  ['昨晚', '我们昨晚去了', ['昨晚']],
  ['Go', '用Go写', ['Go']],
  ['Привіт', 'привітання, ПРИВІТ', ['ПРИВІТ']],
  ['🚀', 'Ship🚀it', ['🚀']],
  ['(', 'f(x)', ['(']],
])('%s is found in %j', (match, text, found) => {
  expect(text.match(patternOf([match])!)).toEqual(found);
});

test('blank matches find nothing', () => {
  expect(patternOf(['', ' '])).toBeUndefined();
});
