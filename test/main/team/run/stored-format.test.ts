import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { complete } from '../../../support/model';
import { BRANCH, letters, makeWorld } from '../../../support/team';
import { writesItsFile } from '../../../support/team-scripts';

// A team that was stopped half way, as format version 1 stores it. Users have such files, so the
// fixture is never changed: a later format gets a fixture of its own, and a migration.
const FIXTURE = fileURLToPath(new URL('../../../fixtures/format-1', import.meta.url));

async function storedTeam() {
  const world = await makeWorld({
    'team-lead': 'All done.',
    '*': (turn) => {
      const { result, task, letters } = turn;
      if (result?.name === 'write' && !result.isError) return complete();
      const isOver = result?.name === 'TaskUpdate' && !letters.some((letter) => letter.task);
      return task && !isOver ? writesItsFile(turn) : 'Landed.';
    },
  });
  const home = world.env.KUMIKI_HOME;
  cpSync(join(FIXTURE, 'home'), home, { recursive: true });
  for (const path of readdirSync(home, { recursive: true }).map((name) => join(home, name))) {
    if (statSync(path).isFile()) {
      writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/ROOT', world.root));
    }
  }
  world.repo.git(
    'fetch',
    '-q',
    join(FIXTURE, 'repo.bundle'),
    'refs/heads/kumiki/*:refs/heads/kumiki/*',
  );
  return world;
}

it('opens a team stored in format 1 whole, and resumes it', async () => {
  const world = await storedTeam();
  expect(await world.call('team.show')).toMatchObject({
    members: [{ name: 'team-lead' }, { name: '実装' }],
    requests: [{ type: 'question', status: 'pending' }],
    queuedMail: expect.arrayContaining([expect.objectContaining({ text: 'Round down.' })]),
    damaged: [],
  });
  expect((await world.call('task.list')).map(({ status }) => status)).toEqual([
    'completed',
    'in_progress',
    'pending',
  ]);

  await world.answer('question', { approve: true, feedback: 'Eight percent.' });
  expect(await world.resume()).toMatchObject({ status: 'finished', summary: 'All done.' });

  expect(world.repo.filesAt(BRANCH)).toEqual([
    'README.md',
    'cart.txt',
    'draft.txt',
    'receipt.txt',
    'tax.txt',
  ]);
  const log = await world.log('実装');
  expect(letters(log, 'task_assignment').map(({ taskId }) => taskId)).toEqual(['1', '2', '3']);
  expect(JSON.stringify(log)).toMatch(/Eight percent.*Round down/);
});

it('refuses a newer format, and leaves it as it is', async () => {
  const world = await storedTeam();
  const { path } = world.store.config;
  const newer = readFileSync(path, 'utf8').replace('"formatVersion": 1', '"formatVersion": 2');
  writeFileSync(path, newer);
  await expect(world.resume()).rejects.toThrow(/newer format.*update Kumiki/);
  expect(readFileSync(path, 'utf8')).toBe(newer);
});
