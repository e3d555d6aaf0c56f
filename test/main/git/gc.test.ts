import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commitAll, readHead } from '../../../src/main/git/commit/commit-all';
import { buildPinned, unpinAll } from '../../../src/main/git/safety/pin';
import { mendPruned } from '../../../src/main/git/safety/pruned';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';

function makeWorktree() {
  const root = scratch();
  const repo = makeRepo(join(root, 'shop'));
  repo.git('worktree', 'add', '-q', '-b', 'task', join(root, 'alice'));
  const commonDir = join(repo.path, '.git');
  /** As a collection does that looked before the object had a name. */
  const prune = (id) => rmSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));
  const worktree = repoAt(join(root, 'alice'));
  return { repo, worktree, prune, repository: { root: repo.path, commonDir } };
}

it('commits again when a collection took an object from under the commit', async () => {
  const { repo, worktree, repository } = makeWorktree();
  worktree.write({ 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitattributes': 'b.txt filter=gc\n' });
  const blob = worktree.git('hash-object', 'a.txt');
  const object = join(repository.commonDir, 'objects', blob.slice(0, 2), blob.slice(2));
  // A filter runs between two files of one `git add`, the first time only.
  const once = join(repository.commonDir, 'collected');
  repo.git('config', 'filter.gc.clean', `mkdir '${once}' 2>/dev/null && rm -f '${object}'; cat`);

  const head = await readHead(worktree.path);
  await commitAll(worktree.path, { head, ref: head.ref, message: 'Work', identity: {} });

  expect(repo.show('task', 'a.txt')).toBe('a');
  expect(repo.git('fsck', '--no-dangling')).toBe('');
});

it('mends a branch and an index that name pruned objects, and keeps the files', async () => {
  const { repo, worktree, prune } = makeWorktree();
  const whole = worktree.commit({ 'a.txt': 'a\n' });
  const broken = worktree.commit({ 'src/b.txt': 'b\n' });
  for (const id of worktree.git('rev-parse', ':src/b.txt', 'HEAD:src', broken).split('\n')) {
    prune(id);
  }

  await mendPruned(worktree.path, 'main');

  expect(repo.git('rev-parse', 'task')).toBe(whole);
  expect(repo.git('fsck', '--no-dangling')).toBe('');
  worktree.commit({});
  expect(repo.show('task', 'src/b.txt')).toBe('b');
});

it('a pinned commit outlives a collection, also one that overlaps its making', async () => {
  const { repo, repository } = makeWorktree();
  let builds = 0;
  const build = async () => {
    const commit = repo.git('commit-tree', '-p', 'main', '-m', 'Candidate', 'main^{tree}');
    if (++builds === 1) repo.git('gc', '-q', '--prune=now');
    return commit;
  };
  const commit = await buildPinned(repository, { holder: 'shop', base: 'main' }, build, (id) => id);
  expect(builds).toBe(2);
  repo.git('gc', '-q', '--prune=now');
  expect(repo.git('cat-file', '-t', commit)).toBe('commit');
  await unpinAll(repository, 'shop');
  expect(repo.git('for-each-ref', 'refs/kumiki')).toBe('');
});
