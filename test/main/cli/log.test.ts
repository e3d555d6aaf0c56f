import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { showLog } from '../../../src/main/cli/show/log';

test('the results of calls that ran side by side each follow their own call', () => {
  const call = (callId) => ({ kind: 'call', at: 0, callId, tool: 'read', input: { path: callId } });
  const result = (callId) => ({ kind: 'result', at: 0, callId, output: `text of ${callId}` });
  const shown = showLog('alice', [result('old'), call('a'), call('b'), result('b'), result('a')]);
  expect(stripVTControlCharacters(shown).match(/(path:|text of) \w+/g)).toEqual([
    'text of old',
    ...['path: a', 'text of a'],
    ...['path: b', 'text of b'],
  ]);
});
