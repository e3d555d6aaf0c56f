import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { complete } from '../../../support/model';
import { repoAt } from '../../../support/repo';
import { BRANCH, letters, makeWorld } from '../../../support/team';
import { writesItsFile } from '../../../support/team-scripts';

// A home and a repository as the `kumiki` command of 0.1.0 left them: a run stopped in its second
// task, a worktree removed with work in it, and the branch `logo` merged. Users have such files, so
// the fixture is never changed. It is an archive, as git cannot hold another repository's folder.
const FIXTURE = fileURLToPath(new URL('../../../fixtures/release-0.1.0.tar.gz', import.meta.url));

async function storedWorld(scripts = {}) {
  const world = await makeWorld(scripts);
  rmSync(world.repo.path, { recursive: true });
  execFileSync('tar', ['-xzf', FIXTURE, '--no-same-owner', '-C', world.root]);
  const withPaths = execFileSync('grep', ['-rl', '/ROOT/', world.root], { encoding: 'utf8' });
  for (const path of withPaths.trim().split('\n')) {
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/ROOT', world.root));
  }
  return world;
}

it('opens a team that 0.1.0 stopped in mid-task whole, and resumes it', async () => {
  const world = await storedWorld({
    'team-lead': 'All done.',
    alice: (turn) => {
      const { result, task, letters } = turn;
      if (result?.name === 'write' && !result.isError) return complete();
      const isOver = result?.name === 'TaskUpdate' && !letters.some((letter) => letter.task);
      return isOver || !task ? 'Landed.' : writesItsFile(turn);
    },
  });
  expect(await world.call('team.show')).toMatchObject({
    goal: 'Build the shop.',
    members: [{ name: 'team-lead' }, { name: 'alice' }],
    requests: [{ type: 'question', status: 'pending' }],
    queuedMail: expect.arrayContaining([expect.objectContaining({ text: 'Round down.' })]),
    damaged: [],
  });
  const statuses = (await world.call('task.list')).map(({ status }) => status);
  expect(statuses).toEqual(['completed', 'in_progress', 'pending']);

  await world.answer('question', { approve: true, feedback: 'Eight percent.' });
  expect(await world.resume()).toMatchObject({ status: 'finished', summary: 'All done.' });

  // draft.txt was only in the teammate's worktree.
  const landed = ['cart.txt', 'draft.txt', 'receipt.txt', 'tax.txt'];
  expect(world.repo.filesAt(BRANCH)).toEqual(['.gitignore', 'README.md', ...landed]);
  const log = await world.log('alice');
  expect(letters(log, 'task_assignment').map(({ taskId }) => taskId)).toEqual(['1', '2', '3']);
  expect(JSON.stringify(log).match(/Eight percent|Round down/g)).toEqual([
    'Eight percent',
    'Round down',
  ]);
});

it('restores a worktree that 0.1.0 moved to the trash', async () => {
  const { api, repo, root } = await storedWorld();
  const [entry] = await api.call('trash.list', { repo: repo.path });
  expect(entry).toMatchObject({ path: join(root, 'spike'), branch: 'spike', verdict: 'at-risk' });

  const { path } = await api.call('trash.restore', { repo: repo.path, id: entry.id });

  const spike = repoAt(path);
  expect(spike.git('status', '--short', '--branch', '--ignored').split('\n')).toEqual([
    '## spike',
    ' M spike.txt',
    'A  staged.txt',
    '?? notes.txt',
    '!! .env',
  ]);
  expect(spike.show('HEAD', 'spike.txt')).toBe('committed');
  expect(readFileSync(join(path, 'spike.txt'), 'utf8')).toBe('edited\n');
  expect(await api.call('trash.list', { repo: repo.path })).toEqual([]);
});

it('undoes a merge that 0.1.0 made', async () => {
  const { api, repo } = await storedWorld();
  expect(repo.filesAt('main')).toContain('logo.txt');

  const undone = await api.call('merge.undo', { repo: repo.path });

  expect(undone).toMatchObject({ branch: 'logo', into: 'main' });
  expect(repo.git('log', '--format=%s', 'main')).toBe('Start');
  expect(repo.git('status', '--short')).toBe('');
  expect(repo.filesAt('logo')).toContain('logo.txt');
});
