/** What is known without starting git must be what git would say. */
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commitTree, KUMIKI_IDENTITY, readHead } from '../../../src/main/git/commit/commit-all';
import { areUnmarked } from '../../../src/main/git/commit/markers';
import { surveyWorktree } from '../../../src/main/git/commit/survey';
import { knownFork } from '../../../src/main/git/made-commits';
import { changedFiles } from '../../../src/main/git/read/diff';
import { commitsSince } from '../../../src/main/git/read/history';
import { mergeBase } from '../../../src/main/git/refs';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';

const MARKED = '<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n';

const shop = (files?) => makeRepo(join(scratch(), 'shop'), files);

it('finds the fork of any two commits, its own, merges and the user’s alike', async () => {
  const repo = shop();
  const on = (message, ...parents) =>
    commitTree(repo.path, { tree: 'HEAD^{tree}', parents, message, identity: KUMIKI_IDENTITY });
  const start = repo.git('rev-parse', 'HEAD');
  const first = await on('first', start);
  const [second, side] = [await on('second', first), await on('side', first)];
  const merge = await on('merge', second, side);
  const byUser = repo.git('commit-tree', '-m', 'user', '-p', side, 'HEAD^{tree}');
  const all = [start, second, side, await on('after', merge), await on('named', `${byUser}^0`)];
  expect(knownFork(second, side)).toEqual({ fork: first, since: [side] });
  for (const a of all) {
    for (const b of all) {
      expect(await mergeBase(repo.path, a, b)).toBe(repo.git('merge-base', a, b));
      const since = repo.git('rev-list', '--topo-order', b, `^${a}`);
      expect((await commitsSince(repo.path, a, b)).join('\n')).toBe(since);
    }
  }
});

it('calls files unmarked only if it has read what was committed', async () => {
  const repo = shop({ '.gitattributes': 'wide working-tree-encoding=UTF-16LE\n', gone: 'x' });
  const judge = async (files, since = {}) => {
    repo.commit(files);
    repo.write(since);
    return areUnmarked(repo.path, await changedFiles(repo.path, 'HEAD~', 'HEAD'));
  };
  rmSync(join(repo.path, 'gone'));
  expect(await judge({ 'é.md': 'Title\n=======\n' })).toBe(true);
  expect(await judge({ a: MARKED })).toBe(false);
  expect(await judge({ b: MARKED }, { b: 'Resolved since.\n' })).toBe(false);
  repo.commit({});
  expect(await judge({ wide: Buffer.from(MARKED, 'utf16le') })).toBe(false);
  symlinkSync('.', join(repo.path, 'link'));
  expect(await judge({})).toBe(false);
});

it('surveys HEAD and the written files in one look', async () => {
  const repo = shop({ edited: '1', deleted: '1', removed: '1' });
  repo.git('switch', '-qc', '店/task-1');
  repo.write({ edited: '2', staged: '1', undone: '1', 'new/file': '1' });
  repo.git('add', 'staged', 'undone');
  repo.git('rm', '-q', 'removed');
  for (const name of ['deleted', 'undone']) rmSync(join(repo.path, name));
  const { head, written } = await surveyWorktree(repo.path);
  expect(written).toEqual(['edited', 'staged', 'new/file']);
  expect(await readHead(repo.path)).toMatchObject(head);
  repo.git('switch', '-q', '--detach');
  expect((await surveyWorktree(repo.path)).head.ref).toBe('HEAD');
});
