import { once } from 'node:events';
import { expect, test } from 'vitest';
import { startProgram } from '../../../../src/main/engines/outside/program';
import { scratch } from '../../../support/scratch';

test('a program that is slow to end never sees its input close, on which it would go on', async () => {
  const program = await startProgram({
    title: 'The agent',
    command: '/bin/sh',
    args: ['-c', "trap '' TERM; echo asks; read -r answer; echo goes on"],
    cwd: scratch(),
    env: { PATH: process.env.PATH },
    ledger: { record: async () => async () => {} },
  });
  let printed = '';
  await once(
    program.stdout.on('data', (text) => (printed += text)),
    'data',
  );
  await program.end();
  expect(printed).toBe('asks\n');
  expect(await program.ended).toBe('The agent was ended by SIGKILL.');
});
