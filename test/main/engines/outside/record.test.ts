import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MemberRecord } from '../../../../src/main/engines/outside/record';
import { Mask } from '../../../../src/main/exec/environment/mask';
import { MemberLog } from '../../../../src/main/store/member-log';
import { scratch } from '../../../support/scratch';

const done = { content: 'Done.', isError: false };
const letter = (id) => ({ id, from: 'user', text: id });

/** Each call is another process, which knows only the file. */
function restarts() {
  const path = join(scratch(), 'alice.jsonl');
  return async () => {
    const log = await MemberLog.open(path);
    const seat = { log, mail: { take: async () => undefined }, report: () => undefined };
    return { log, record: new MemberRecord('claude-code', seat, new Mask([])) };
  };
}

test.each([
  ['a team call that was under way', true, ['started'], true],
  ['a team call whose result the model may have missed', true, ['started', 'answered'], true],
  ['a team call that the model has gone on from', true, ['started', 'answered', 'said'], false],
  ['a team call that failed', true, ['started', 'failed'], false],
  ['a command that waited for consent', false, [], true],
  ['a command that has used its consent', false, ['started'], false],
])('after a crash, the repeat of %s', async (_, resumable, steps, keepsKey) => {
  const open = restarts();
  const call = { name: 'Tool', input: { subject: 'a' } };
  const { record } = await open();
  const { key } = await record.called(call, resumable);
  const acts = {
    started: () => record.started(key),
    answered: () => record.answered(key, done),
    failed: () => record.answered(key, { ...done, isError: true }),
    said: () => record.called({ name: 'Other', input: {} }),
  };
  for (const step of steps) await acts[step]();

  const { record: next } = await open();
  expect((await next.called(call, resumable)).key === key).toBe(keepsKey);
  expect((await next.called(call, resumable)).key).not.toBe(key);
});

test('a conversation keeps what it has heard, until the log is compacted', async () => {
  const open = restarts();
  const first = await open();
  await first.record.begin('one');
  await first.log.record(['a', 'b'].map((id) => ({ type: 'letter', letter: letter(id) })));
  await first.record.heard([letter('a')]);

  const { log, record } = await open();
  expect([record.conversationId, await record.unheard()]).toEqual(['one', [letter('b')]]);
  await log.compact([letter('a')]);
  expect([record.conversationId, await record.unheard()]).toEqual([undefined, [letter('a')]]);
});
