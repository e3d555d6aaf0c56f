import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Background } from '../../../../src/main/team/background';
import { Changes } from '../../../../src/main/team/changes';
import { Collisions } from '../../../../src/main/team/landing/collisions';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';

it('holds only a task’s own changes against another, after the work that it began on is taken back', async () => {
  const root = scratch();
  const repo = makeRepo(join(root, 'repo'), { both: 'base\n' });
  const baseCommit = repo.git('rev-parse', 'HEAD');
  const takenBack = repo.commit({ redone: 'first try\n' }, 'Taken back');
  repo.git('branch', 'team', baseCommit);
  const [early, late] = [takenBack, baseCommit].map((start, at) => {
    const path = join(root, `worktree-${at}`);
    repo.git('worktree', 'add', '-q', '--detach', path, start);
    return { name: `member-${at}`, path, checkedOutTaskId: `${at + 1}` };
  });

  const shown = {};
  const board = {
    all: [],
    tasks: new Map(['1', '2'].map((id) => [id, { id }])),
    showProgress: async (id, { collisions }) => void (shown[id] = collisions),
  };
  const background = new Background(new Changes());
  const collisions = new Collisions(
    { repo: { root: repo.path }, name: 'team' },
    board,
    { current: { baseCommit, formerTips: [takenBack] } },
    { tell: async () => true },
    { record: () => undefined },
    background,
  );
  async function write(worktree, file) {
    writeFileSync(join(worktree.path, file), `${worktree.name}\n`);
    collisions.touched(worktree);
    await background.drain();
    expect(background.halted).toBeUndefined();
  }

  // Whichever of the two wrote last.
  await write(early, 'own');
  await write(late, 'redone');
  await write(early, 'both');
  expect(shown).toEqual({});

  await write(late, 'both');
  expect(shown).toEqual({
    1: [{ taskId: '2', files: ['both'] }],
    2: [{ taskId: '1', files: ['both'] }],
  });
});
