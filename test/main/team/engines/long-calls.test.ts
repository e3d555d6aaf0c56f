import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { underWay } from '../../../../src/shared/agent/tool-call';
import { BRANCH, letters as lettersIn, makeWorld } from '../../../support/team';
import { draw, playOutside } from './support';

vi.mock('../../../../src/main/engines/claude-code/claude-code-engine');

const NO_PATIENCE = { toolSeconds: 0 };

it('mails a failed landing, keeps the worktree still, and needs no turn for a success', async () => {
  const world = await makeWorld({});
  const answers = [];
  const engine = playOutside(
    world,
    async ({ letters, call, seat }) => {
      const isSentBack = letters[0].text.startsWith('Your TaskUpdate call failed');
      writeFileSync(join(await seat.openWorktree(), isSentBack ? 'fixed' : 'draft'), '');
      answers.push(await call('TaskUpdate', { taskId: '1', status: 'completed', note: 'Fixed.' }));
      answers.push(await call('write', { file_path: 'late' }).catch(({ message }) => message));
      return 'Waiting.';
    },
    NO_PATIENCE,
  );
  await draw(world, { alice: 'claude-code' }, { check: 'test ! -e draft -o -e fixed' });

  expect((await world.resume()).status).toBe('finished');
  expect(answers).toEqual(Array(4).fill(underWay('TaskUpdate')));
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'draft', 'fixed']);
  // No reminder came between the two, as the member was never idle.
  expect(engine.turns.map(({ letters }) => letters.length)).toEqual([1, 1]);
});

it('takes up a question after a restart, asks it once, and mails the answer once', async () => {
  const world = await makeWorld({});
  playOutside(
    world,
    async ({ letters, call }) => {
      if (letters[0].type === 'prompt') await call('AskUser', { question: 'Which store?' });
    },
    NO_PATIENCE,
  );
  await world.start({ engine: 'claude-code' });
  const { id } = await world.asked('question');
  await expect.poll(() => world.store.calls('team-lead').unfinished()).toHaveLength(1);
  await world.call('team.stop');

  await world.call('team.resume');
  await expect.poll(() => world.state('team-lead')).toMatchObject({ requestId: id });
  await world.answer('question', { approve: true, feedback: 'SQLite.' });
  expect((await world.finish()).status).toBe('finished');
  await world.resume();

  expect(await world.store.requests.list()).toHaveLength(1);
  expect(lettersIn(await world.log('team-lead'), 'notice').map(({ text }) => text)).toEqual([
    'The result of your AskUser call:\nThe user answered: SQLite.',
  ]);
});
