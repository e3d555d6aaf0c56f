import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endsTurn, replyText } from '../../../src/main/engines/log/stop';
import { MemberLog } from '../../../src/main/store/member-log';
import { scratch } from '../../support/scratch';

const letter = (id, type?) => ({ type: 'letter', letter: { id, from: 'user', text: id, type } });
const said = (text, isLast) => ({ type: 'any-engine', said: { text, endsTurn: isLast } });

/** The log as a new process finds it. */
async function logOf(...lines) {
  const path = join(scratch(), 'alice.jsonl');
  await (await MemberLog.open(path)).record(lines);
  return MemberLog.open(path);
}

test('a member owes a reply until its last word, with any engine', async () => {
  const log = await logOf(letter('a', 'prompt'), said('Looking.', false), { type: 'other' });
  expect(log).toMatchObject({ owesReply: true, lastText: 'Looking.', turnId: '' });
  expect([log.hasSeen('a'), log.hasSeen('b')]).toEqual([true, false]);

  await log.record([said('', true)]);
  expect(log).toMatchObject({ owesReply: false, lastText: 'Looking.' });
  expect(log.turnId).not.toBe('');

  await log.record([letter('b'), { type: 'halt', text: 'Interrupted.', isError: false }]);
  expect(log).toMatchObject({ owesReply: true, lastText: '', wasInterrupted: true });
});

test('a letter that a compaction has replaced still counts as delivered', async () => {
  const log = await logOf(letter('a', 'task_assignment'), said('Done.', true), letter('b'));
  const { turnId } = log;
  await log.compact([letter('b').letter]);
  expect([log.hasSeen('a'), log.lastLetter('task_assignment')]).toEqual([true, undefined]);
  expect(log).toMatchObject({ owesReply: true, turnId });
});

test('the user’s messages outlast a compaction that version 0.1 stored', async () => {
  const compaction = { type: 'compaction', letters: [], seen: ['a'], lastText: '', turnId: '' };
  const log = await logOf(letter('a'), compaction, letter('b'));
  expect(log.fromUser.map(({ id }) => id)).toEqual(['a', 'b']);
});

test('a damaged letter is not taken for a delivered one', async () => {
  const damaged = { type: 'letter', letter: { id: 'b' } };
  const log = await logOf(letter('a'), said('Done.', true), damaged);
  expect([log.hasSeen('b'), log.owesReply]).toEqual([false, false]);
});

const TEXT = [
  { type: 'text', text: 'One.' },
  { type: 'thinking' },
  { type: 'text', text: 'Two. ' },
];

test.each([
  'end_turn',
  'tool_use',
  'stop_sequence',
  'pause_turn',
  'max_tokens',
  'model_context_window_exceeded',
  'schema_enforcement_failed',
  'interrupted',
  'refusal',
  'unheard_of',
  null,
])('a reply that version 0.1 stored, stopped by %s, reads as the loop reads it', async (stop) => {
  for (const content of [TEXT, [...TEXT, { type: 'tool_use', id: '1', name: 'read', input: {} }]]) {
    const reply = { type: 'reply', model: 'scripted', content, stop, tokens: 1, setup: '' };
    const log = await logOf(letter('a'), reply);
    expect(log).toMatchObject({ owesReply: !endsTurn(reply), lastText: replyText(content) });
  }
});
