import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  bash,
  call,
  complete,
  createTask,
  meeting,
  on,
  spawn,
  story,
} from '../../../support/model';
import { BRANCH, errors, makeWorld } from '../../../support/team';
import { lead, owned, told, writesItsFile } from '../../../support/team-scripts';

const completeAs =
  (commitMessage) =>
  ({ task }) =>
    call('TaskUpdate', { taskId: task.id, status: 'completed', commitMessage });

it('lands each task as one commit in a line, with a message that the commit-msg hook has passed', async () => {
  const together = meeting(2);
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
    alice: story(
      on('task_assignment', writesItsFile, together(completeAs('feat: add a')), 'Landed.'),
    ),
    bob: story(
      on(
        'task_assignment',
        bash('for n in 1 2; do echo $n >b$n; git add .; git commit -qnm wip; done'),
        together(completeAs('Added b')),
        completeAs('feat: add b\n\nIn two files.'),
        'Landed.',
      ),
    ),
  });
  const { repo } = world;
  const base = repo.commit({}, 'fix: mend the till\n\nIt rounded down.');
  const hook = '.git/hooks/commit-msg';
  repo.write({
    [hook]: `#!/bin/sh\ngrep -q ^feat: "$1" || { echo No type. >&2; exit 1; }\nprintf '\\nSeen: yes\\n' >>"$1"\n`,
  });
  chmodSync(join(repo.path, hook), 0o755);

  expect(await world.run()).toMatchObject({ status: 'finished', unlanded: [] });
  expect(await told(world, 'bob')).toContain('"fix: mend the till\\n\\nIt rounded down."');
  expect(errors(await world.log('bob'))).toEqual([
    expect.stringMatching(/commit-msg hook refused.*"Added b":\nNo type\./),
  ]);
  const messages = repo.git('log', '-z', '--format=%B', `${base}..${BRANCH}`).split('\0');
  expect(messages.filter(Boolean).sort()).toEqual([
    'feat: add a\n\nSeen: yes\n',
    'feat: add b\n\nIn two files.\n\nSeen: yes\n',
  ]);
  expect(repo.git('branch', '--no-merged', BRANCH)).toBe('');

  repo.commit({ news: '' }, 'feat: news');
  await world.call('team.mergeBase');
  expect(repo.git('rev-list', '--merges', '--parents', BRANCH).split(' ')).toEqual(
    [BRANCH, `${BRANCH}^`, 'main'].map((name) => repo.git('rev-parse', name)),
  );
});

it('leaves nothing at risk in the worktree of a teammate that resolved a conflict', async () => {
  const together = meeting(2);
  const writes = ({ member }) => bash(`echo ${member} >same`);
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
    '*': story(
      on('task_assignment', writes, together(completeAs('First')), writes, completeAs('Second')),
    ),
  });
  await world.run();
  expect(world.repo.git('log', '--format=%s', BRANCH)).toBe('Second\nFirst\nStart');
  const worktrees = await world.api.call('worktree.list', { repo: world.repo.path });
  expect(JSON.stringify(worktrees)).toContain('alice');
  expect(JSON.stringify(worktrees)).not.toContain('only in the reflog');
});

it('lets the worktree of a teammate whose first try failed the check expire in the trash', async () => {
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), spawn('alice')),
    alice: story(
      on('task_assignment', bash('echo bad >a'), complete(), bash('echo good >a'), complete()),
    ),
  });
  await world.run({ check: '! grep -qs bad a' });
  const repo = world.repo.path;
  const path = join(world.home.worktreesDir('shop'), 'alice');
  expect(await world.api.call('worktree.inspect', { repo, path })).toMatchObject({ findings: [] });
  await world.api.call('worktree.remove', { repo, path });
  expect(await world.api.call('trash.list', { repo })).toMatchObject([
    { verdict: 'safe', findings: [], expiresAt: expect.any(Number) },
  ]);
});
