import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ServedCalls } from '../../../../src/main/engines/outside/calls';
import { MemberRecord } from '../../../../src/main/engines/outside/record';
import { Mask } from '../../../../src/main/exec/environment/mask';
import { MemberLog } from '../../../../src/main/store/member-log';
import { tool } from '../../../support/agent';
import { scratch } from '../../../support/scratch';

test.each([
  ['leaves its result alone', {}, 'Landed.', 'Done.'],
  ['adds a note', { notes: 'Lint it.' }, 'Landed.\n\nLint it.', undefined],
  ['replaces its result', { replacement: 'Lint it.' }, 'Lint it.', undefined],
])(
  'a call may end the turn only if no hook has news: one %s',
  async (_, hook, content, lastWord) => {
    const dir = scratch();
    const seat = {
      log: await MemberLog.open(join(dir, 'alice.jsonl')),
      runner: { outputDir: dir },
      permit: async ({ input }) => ({
        allowed: true,
        input,
        after: async () => ({ notes: '', ...hook }),
      }),
    };
    const finish = tool('finish', (_input, { endTurn }) => {
      endTurn('Done.');
      return 'Landed.';
    });
    const mask = new Mask([]);
    const calls = new ServedCalls(
      [finish],
      seat,
      new MemberRecord('claude-code', seat, mask),
      mask,
    );

    const result = await calls.during(new AbortController().signal, () => calls.call('finish', {}));
    expect([result.content, calls.takeLastWord()]).toEqual([content, lastWord]);
    await expect(calls.call('finish', {})).rejects.toThrow('No turn is under way.');
  },
);
