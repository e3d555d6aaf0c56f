import { expect, it } from 'vitest';
import { splitAtUnseen } from '../../src/renderer/ui/code/unseen';

it.each([
  ['a bidi mark', 'rm \u202etxt', ['rm ', 'U+202E', 'txt']],
  ['a return that overwrites a line', 'rm x\rls', ['rm x', 'U+000D', 'ls']],
  ['a tag character', 'ls\u{e0041}', ['ls', 'U+E0041', '']],
  ['a soft hyphen', 'te\u00adst', ['te', 'U+00AD', 'st']],
  ['a joiner in a command', 'test\u200d.sh', ['test', 'U+200D', '.sh']],
])('%s is shown by its name', (_, text, parts) => {
  expect(splitAtUnseen(text)).toEqual(parts);
});

it('tabs, line endings, emoji and any script stay as they are', () => {
  const text = '\t注文\r\n👩\u200d💻 می\u200cخواهم\n';
  expect(splitAtUnseen(text)).toEqual([text]);
});
