import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyDelta, NOTHING_LIVE, unstored } from '../../src/shared/agent/live';
import { buildRows, rowText } from '../../src/renderer/chat/rows/rows';
import { diffOf } from '../../src/renderer/chat/rows/tool-diff';
import { summarize } from '../../src/renderer/chat/rows/tool-summary';
import { SETUP_CALL } from '../../src/shared/agent/log';

const text = (at, words) => ({ kind: 'text', id: `t${at}`, at, text: words });
const call = (at, tool, input) => ({ kind: 'call', id: `c${at}`, at, callId: 'c', tool, input });
const result = (at, output, isError = false) => ({
  kind: 'result',
  id: `r${at}`,
  at,
  callId: 'c',
  output,
  isError,
});
const plan = (createdAt, status) => ({
  id: `req_${createdAt}`,
  type: 'plan_approval',
  sender: 'bob',
  target: 'user',
  createdAt,
  status,
  payload: { plan: 'Add a port' },
});
const rowsOf = (entries, more = {}) =>
  buildRows({ member: 'bob', entries, complete: true, requests: [], queuedMail: [], ...more });

describe('the rows of a log', () => {
  it('join a call and its result, and search reaches both', () => {
    const rows = rowsOf([call(1, 'bash', { command: 'echo "hi"' }), result(2, 'こんにちは')]);
    expect(rows.map(rowText)).toEqual(['bash\necho "hi"\nこんにちは']);
  });

  it('hold an answered request where it was made, and a pending one at the end', () => {
    const requests = [
      plan(2, 'pending'),
      plan(3, 'rejected'),
      { ...plan(3, 'pending'), sender: 'al' },
    ];
    const rows = rowsOf([text(1, 'a'), text(4, 'b')], { requests });
    expect(rows.map((row) => row.id)).toEqual(['t1', 'req_3', 't4', 'req_2']);
  });

  it('leave out answered requests from before what is loaded', () => {
    const rows = rowsOf([text(4, 'b')], { requests: [plan(1, 'approved')], complete: false });
    expect(rows.map((row) => row.id)).toEqual(['t4']);
  });

  it('show a plan once, as its card', () => {
    const entries = [call(1, 'SubmitPlan', { plan: 'Add a port' })];
    expect(rowsOf(entries, { requests: [plan(2, 'pending')] })).toMatchObject([
      { kind: 'request' },
    ]);
    expect(rowsOf(entries)).toMatchObject([{ kind: 'call' }]);
  });

  it('tell how far a sent message has come', () => {
    const sent = call(1, 'SendMessage', { to: 'alice', message: 'Hi' });
    const queued = (at) => ({
      queuedMail: [{ from: 'bob', to: 'alice', text: 'Hi', timestamp: new Date(at).toISOString() }],
    });
    expect(rowsOf([sent])[0].delivery).toBe('sending');
    expect(rowsOf([sent, result(3, 'Sent')], queued(2))[0].delivery).toBe('queued');
    expect(rowsOf([sent, result(3, 'Sent')], queued(9))[0].delivery).toBe('delivered');
    expect(rowsOf([sent, result(3, 'No alice', true)])[0]).toMatchObject({
      delivery: 'not sent',
      problem: 'No alice',
    });
  });
});

describe('a folded call', () => {
  it.each([
    ['grep', { pattern: 'Pay' }, 'a:1:x\nb:2:y\n', 'Searched Pay 2 matches'],
    ['Grep', { pattern: 'Pay' }, 'No matches found', 'Searched Pay no matches'],
    ['Read', { file_path: '/w/src/a.ts' }, '', 'Read src/a.ts'],
    ['Bash', { command: 'npm ci &&\n  npm test' }, '', 'Ran npm ci && npm test'],
    ['write', { file_path: '/w2/a' }, undefined, 'Write /w2/a'],
    ['TaskUpdate', { taskId: '4', status: 'completed' }, 'ok', 'Completed #4'],
    ['mcp__docs__find', {}, 'ok', 'Used docs: find'],
  ])('of %s reads as one line', (tool, input, output, line) => {
    const { verb, subject, outcome } = summarize({ tool, input }, output, '/w');
    expect([verb, subject, outcome].filter(Boolean).join(' ')).toBe(line);
  });

  it('has a line whatever the model sent', () => {
    const tool = fc.constantFrom('bash', 'edit', 'write', 'TaskUpdate', 'Respond', 'other');
    const input = fc.anything({
      key: fc.constantFrom('command', 'file_path', 'status', 'content'),
    });
    fc.assert(fc.property(fc.record({ tool, input }), (it) => summarize(it).verb !== ''));
  });

  it('shows an edit as a diff with every unchanged line', () => {
    const input = { file_path: 'a.ts', old_string: 'a\nb\nc', new_string: 'a\nB\nc' };
    expect(diffOf('Edit', input)).toMatchObject({ added: 1, removed: 1, patch: ' a\n-b\n+B\n c' });
    expect(diffOf('write', { file_path: 'a', content: 'x\ny\n' }).patch).toBe('+x\n+y');
    expect(diffOf('edit', { file_path: 'a' })).toBeUndefined();
  });
});

describe('streamed text', () => {
  const stream = (...deltas) => deltas.reduce(applyDelta, NOTHING_LIVE);
  const say = (words) => ({ kind: 'text', text: words });

  it('starts again after a reset', () => {
    expect(stream(say('Lost'), { kind: 'reset' }, say('Hel'), say('lo')).text).toBe('Hello');
  });

  it('leaves the output of the setup, which runs beside it', () => {
    const print = (callId) => ({ kind: 'output', callId, text: 'added 4 packages' });
    const { outputs } = stream(print(SETUP_CALL), print('call'), { kind: 'reset' });
    expect(outputs).toEqual({ [SETUP_CALL]: 'added 4 packages' });
  });

  it('gives way to the entry that holds it', () => {
    expect(unstored(stream(say('Hello')), 'text', [text(1, 'Earlier')])).toBe('Hello');
    expect(unstored(stream(say('Hello')), 'text', [text(1, 'Hello')])).toBe('');
  });
});
