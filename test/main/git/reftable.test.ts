/** git before 2.45 has no reftable format and ignores the wish, so there these try plain files. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { privateFolderOf } from '../../../src/main/git/private/folder';
import { RealRefs } from '../../../src/main/git/private/real-refs';
import { setRef } from '../../../src/main/git/refs';
import { mendPruned } from '../../../src/main/git/safety/pruned';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { collectGarbage, openApi, sh } from './support';

afterEach(() => vi.useRealTimers());

function makeWorktree() {
  const root = scratch();
  const env = { ...process.env, GIT_DEFAULT_REF_FORMAT: 'reftable' };
  const user = makeRepo(join(root, 'shop'), undefined, env);
  const work = repoAt(join(root, 'alice'));
  user.git('worktree', 'add', '-q', '-b', 'task', work.path);
  return { user, work, target: { repo: user.path, path: work.path } };
}

it('sees a cherry-pick and the commit before a reset, and keeps both in the trash', async () => {
  const { user, work, target } = makeWorktree();
  const [picked, before] = ['Picked', 'Before'].map((subject) =>
    user.git('commit-tree', '-p', 'main', '-m', subject, 'main^{tree}'),
  );
  // It stops, as the commit is empty.
  sh(work.path, `git cherry-pick ${picked} || git update-ref ORIG_HEAD ${before}`);
  const { call } = openApi();
  expect((await call('worktree.inspect', target)).findings).toMatchObject([
    { text: 'A cherry-pick is under way.' },
    { kind: 'old-commits', items: [expect.stringContaining('Before')] },
  ]);

  const { id } = await call('worktree.remove', { ...target, confirm: true });
  collectGarbage(user);
  await call('trash.restore', { repo: user.path, id });
  const subjects = work.git('show', '-s', '--format=%s', 'CHERRY_PICK_HEAD', 'ORIG_HEAD');
  expect(subjects).toBe('Picked\nBefore');
});

it('restores a worktree where it was, though its branch has moved', async () => {
  const { user, work, target } = makeWorktree();
  work.git('branch', '-m', 'develop');
  const { call } = openApi();
  const { id } = await call('worktree.remove', target);
  user.git('branch', '-f', 'develop', user.commit({ 'a.txt': 'a\n' }));
  await call('trash.restore', { repo: user.path, id });
  expect(work.git('status', '--short', '--branch')).toBe('## HEAD (no branch)');
  user.git('fsck', '--no-dangling');
});

it.each(['task', '--detach'])('takes HEAD back from pruned commits: %s', async (where) => {
  const { user, work } = makeWorktree();
  work.git('checkout', '-q', where);
  const [whole, ...pruned] = ['a', 'b', 'c'].map((name) => work.commit({ [name]: name }));
  for (const id of pruned) rmSync(join(user.path, '.git/objects', id.slice(0, 2), id.slice(2)));
  await mendPruned(work.path, 'main');
  expect(work.git('rev-parse', 'HEAD')).toBe(whole);
});

it('waits for another git that is writing a ref', async () => {
  const { user } = makeWorktree();
  mkdirSync(join(user.path, '.git/hooks'), { recursive: true });
  const hook = '#!/bin/sh\n[ "$1" != prepared ] || { touch locked; sleep 0.5; }';
  writeFileSync(join(user.path, '.git/hooks/reference-transaction'), hook, { mode: 0o755 });
  sh(user.path, 'git branch slow >/dev/null 2>&1 & until [ -e locked ]; do sleep 0.01; done');
  await setRef(user.path, 'refs/heads/mine', 'main');
  await expect.poll(() => user.git('branch', '--list', 'mine', 'slow')).toBe('  mine\n  slow');
});

it('announces a branch that is made', async () => {
  const { user } = makeWorktree();
  const { call, on } = openApi();
  await call('worktree.watch', { repo: user.path });
  const heard = new Promise((done) => on(done));
  user.git('branch', 'topic');
  expect(await heard).toMatchObject({ type: 'repo' });
});

it('shows the sandbox each change to a branch or to HEAD', async () => {
  const { user, work } = makeWorktree();
  const [folder, real] = [await privateFolderOf(work.path), new RealRefs()];
  const read = () => real.read(folder);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  expect(await read()).toBe(await read());
  const commit = user.commit({});
  expect((await read()).refs).toContain(`${commit} refs/heads/main`);
  work.git('checkout', '-q', '--detach', commit);
  expect((await read()).head).toEqual({ ref: 'HEAD', commit });
});
