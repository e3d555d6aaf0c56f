import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { changedFiles, diffFiles, totalsOf } from '../../../src/main/git/read/diff';
import {
  fillWorktree,
  includedInHistory,
  unstageIncluded,
} from '../../../src/main/git/worktree/fill';
import { filesWithNewMarkers } from '../../../src/main/git/commit/markers';
import { latestMessages } from '../../../src/main/git/read/history';
import { readCommits } from '../../../src/main/git/read/log';
import { mergeTree } from '../../../src/main/git/merge-tree';
import { listBranches, moveRef, resolveCommit } from '../../../src/main/git/refs';
import { openAndRecover } from '../../../src/main/git/open';
import { git } from '../../../src/main/git/run';
import { snapshotWorktree } from '../../../src/main/git/commit/snapshot';
import { addWorktree } from '../../../src/main/git/worktree/worktrees';
import { listWorktrees } from '../../../src/main/git/worktree/admin';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';

afterEach(() => vi.unstubAllEnvs());

const shop = (files?) => makeRepo(join(scratch(), '店 shop'), files);

describe('the door to git', () => {
  it('throws on a silent failure, unless its exit code was named', async () => {
    const repo = shop();
    repo.write({ 'README.md': 'changed' });
    await expect(git(repo.path, ['diff', '--quiet'])).rejects.toMatchObject({ code: 'git' });
    expect((await git(repo.path, ['diff', '--quiet'], { ok: [1] })).exitCode).toBe(1);
  });

  it('sets no timer after a command that prints nothing', async () => {
    const repo = shop();
    const timers = vi.spyOn(globalThis, 'setTimeout');
    await git(repo.path, ['update-ref', '--stdin']);
    expect(timers.mock.calls.map(([, ms]) => ms)).not.toContain(50);
    timers.mockRestore();
  });

  it('gives all of a large output, and says when git is missing', async () => {
    const text = 'a line of some length\n'.repeat(300_000);
    const { path } = shop({ large: text });
    const results = await Promise.all([1, 2, 3].map(() => git(path, ['show', 'HEAD:large'])));
    expect(results.map(({ stdout }) => stdout.length)).toEqual(Array(3).fill(text.length));
    vi.stubEnv('PATH', scratch());
    await expect(git(path, ['status'])).rejects.toThrow('git cannot be started');
  });

  it('does not wait for a daemon that a hook leaves behind', async () => {
    const { path } = shop();
    const hook = '#!/bin/sh\nsleep 600 &\necho $!\n';
    writeFileSync(join(path, '.git/hooks/post-merge'), hook, { mode: 0o755 });
    const { stderr } = await git(path, ['hook', 'run', 'post-merge'], { hooks: true });
    expect(stderr).toMatch(/^\d+\n$/);
    process.kill(Number(stderr));
  });

  it("honours the user's identity and settings, but not GIT_DIR", async () => {
    const [repo, other] = [shop(), shop()];
    vi.stubEnv('GIT_DIR', join(other.path, '.git'));
    vi.stubEnv('GIT_AUTHOR_NAME', 'Aiko');
    vi.stubEnv('GIT_CONFIG_COUNT', '1');
    vi.stubEnv('GIT_CONFIG_KEY_0', 'user.email');
    vi.stubEnv('GIT_CONFIG_VALUE_0', 'aiko@example.invalid');
    await git(repo.path, ['commit', '--allow-empty', '-m', '--upload-pack=x']);
    vi.unstubAllEnvs();
    expect(repo.git('log', '-1', '--format=%an %ae')).toBe('Aiko aiko@example.invalid');
  });

  it('runs hooks only when asked, and never gives them the key', async () => {
    const repo = shop();
    writeFileSync(join(repo.path, '.git/hooks/pre-commit'), '#!/bin/sh\nenv >seen', {
      mode: 0o755,
    });
    const commit = ['commit', '--allow-empty', '-m', 'Nothing'];
    await git(repo.path, commit);
    expect(existsSync(join(repo.path, 'seen'))).toBe(false);
    await git(repo.path, commit, { hooks: true });
    expect(readFileSync(join(repo.path, 'seen'), 'utf8')).not.toContain('ANTHROPIC');
  });
});

it('says in one sentence why a folder cannot be used', async () => {
  const dir = scratch();
  await expect(openAndRecover(join(dir, 'none'))).rejects.toThrow('There is no folder');
  await expect(openAndRecover(dir)).rejects.toThrow('is not a git repository');
  repoAt(dir).git('init', '--bare', 'bare');
  await expect(openAndRecover(join(dir, 'bare'))).rejects.toThrow('is a bare repository');
  repoAt(dir).git('init', 'new');
  await expect(openAndRecover(join(dir, 'new'))).rejects.toThrow('has no commit yet');
  vi.stubEnv('PATH', dir);
  await expect(openAndRecover(dir)).rejects.toThrow('install it');
  writeFileSync(join(dir, 'git'), '#!/bin/sh\necho git version 2.30.2', { mode: 0o755 });
  await expect(openAndRecover(dir)).rejects.toThrow('git 2.30.2 is too old');
});

it('reads commits whose messages are empty, or run over many lines', async () => {
  const repo = shop();
  const wrapped = repo.commit({}, '長い\nsubject\n\nOne.\n\nTwo.');
  repo.git('commit', '--allow-empty', '--allow-empty-message', '-m', '', '--date=@1000 +0530');
  expect(await readCommits(repo.path, ['HEAD'])).toMatchObject([
    { parents: [wrapped], message: '', writtenAt: 1000, author: { date: '1000 +0530' } },
    { id: wrapped, message: '長い\nsubject\n\nOne.\n\nTwo.' },
    { parents: [] },
  ]);
  expect(await readCommits(repo.path, ['HEAD', '^HEAD'])).toEqual([]);
  expect(await latestMessages(repo.path, 'HEAD', 2)).toEqual([
    { subject: '', body: '' },
    { subject: '長い subject', body: 'One.\n\nTwo.' },
  ]);
});

it('moves a ref only from where it was expected', async () => {
  const repo = shop();
  const [first, second] = [repo.commit({}, 'One'), repo.commit({}, 'Two')];
  expect(await moveRef(repo.path, 'refs/heads/k/a', first, null)).toBe(true);
  expect(await moveRef(repo.path, 'refs/heads/k/a', second, null)).toBe(false);
  expect(await moveRef(repo.path, 'refs/heads/k/a', first, second)).toBe(false);
  expect(await moveRef(repo.path, 'refs/heads/k/a', second, first)).toBe(true);
  expect(await listBranches(repo.path, 'k/')).toEqual([{ name: 'k/a', commit: second }]);
  expect(await resolveCommit(repo.path, '--all')).toBeUndefined();
});

it('names the conflicts of a merge, and throws on a bad name', async () => {
  const repo = shop();
  repo.git('switch', '-qc', 'side');
  repo.commit({ 'README.md': 'side\n', 'new.txt': 'x' });
  repo.git('switch', '-q', 'main');
  expect((await mergeTree(repo.path, 'main', 'side')).conflicts).toEqual([]);
  repo.commit({ 'README.md': 'main\n' });
  expect((await mergeTree(repo.path, 'main', 'side')).conflicts).toEqual(['README.md']);
  await expect(mergeTree(repo.path, 'main', 'nothing')).rejects.toMatchObject({ code: 'git' });
});

it('sees conflict markers in a file whose diff is switched off', async () => {
  const user = shop({ '.gitattributes': 'yarn.lock -diff\n', 'yarn.lock': 'a\n' });
  user.commit({ 'yarn.lock': '<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n' });
  expect(await filesWithNewMarkers(user.path, 'HEAD~', 'HEAD')).toEqual(['yarn.lock']);
});

it('gives each changed file its own patch', async () => {
  const repo = shop({ 'a.txt': 'one\n', link: 'file\n', old: 'same\n'.repeat(9), z: 'z\n' });
  for (const name of ['link', 'old']) rmSync(join(repo.path, name));
  symlinkSync('a.txt', join(repo.path, 'link'));
  repo.commit({
    'a.txt': 'diff --git a b\n',
    big: 'x'.repeat(600_000),
    binary: '\0',
    '新 name': 'same\n'.repeat(9),
    z: 'last\n',
  });
  const files = await diffFiles(repo.path, 'HEAD~', 'HEAD');
  expect(files).toMatchObject([
    { path: 'a.txt', patch: '@@ -1 +1 @@\n-one\n+diff --git a b\n', added: 1, removed: 1 },
    { path: 'big', change: 'added', omitted: 'too-large' },
    { path: 'binary', omitted: 'binary' },
    { path: 'link', patch: expect.stringContaining('+a.txt') },
    { path: 'z', patch: '@@ -1 +1 @@\n-z\n+last\n' },
    { path: '新 name', oldPath: 'old', change: 'renamed', patch: '' },
  ]);
  expect(totalsOf(await changedFiles(repo.path, 'HEAD~', 'HEAD'))).toEqual({
    files: 6,
    added: 4,
    removed: 3,
  });
});

it('lists every file of a diff that is too large to show whole', async () => {
  const repo = shop();
  repo.commit({ a: 'a\n', huge: 'a line of text\n'.repeat(900_000), z: 'z\n' });
  const files = await diffFiles(repo.path, 'HEAD~', 'HEAD');
  expect(files.map(({ omitted }) => omitted)).toEqual([undefined, 'too-large', 'too-large']);
});

it('stages what became of each submodule, as git does', async () => {
  const repo = shop({ '.gitignore': 'vendor\n' });
  const paths = ['vendor/moved', '日本 [1]*', 'gone', 'empty', 'now a file', 'sparse'];
  const modules = paths.map((path) => makeRepo(join(repo.path, path)));
  repo.git('--literal-pathspecs', 'add', '--force', '--', ...paths);
  repo.commit({});
  for (const one of modules.slice(0, 2)) one.commit({ more: '' });
  for (const { path } of modules.slice(2)) rmSync(path, { recursive: true });
  mkdirSync(join(repo.path, 'empty'));
  repo.git('update-index', '--skip-worktree', 'sparse');
  repo.write({ 'now a file': 'x', '日本 1.txt': 'x', 'gone.txt': 'x' });

  const snapshot = await snapshotWorktree(repo.path);
  repo.git('add', '--all');
  expect(repo.git('ls-tree', '-r', snapshot)).toBe(
    repo.git('ls-tree', '-r', repo.git('write-tree')),
  );
});

describe('adding a worktree', () => {
  it('makes many at once', async () => {
    const repo = await openAndRecover(shop().path);
    const paths = Array.from({ length: 8 }, (_, n) => join(scratch(), `-${n}`, 'same name'));
    await Promise.all(paths.map((path) => addWorktree(repo, path, 'main')));
    const made = (await listWorktrees(repo.root)).slice(1);
    expect(made.map(({ path }) => path).sort()).toEqual(paths.sort());
    expect(made.filter(({ locked, branch }) => locked ?? branch)).toEqual([]);
    for (const path of paths) expect(repoAt(path).git('status', '--porcelain')).toBe('');
  });

  it('leaves a sound one alone, and makes a lost or half-made one again', async () => {
    const user = shop();
    const repo = await openAndRecover(user.path);
    const path = join(scratch(), 'alice');
    const readme = join(path, 'README.md');
    await addWorktree(repo, path, 'main');
    writeFileSync(readme, 'mine');
    expect(await addWorktree(repo, path, 'main')).toBe(false);
    expect(readFileSync(readme, 'utf8')).toBe('mine');

    rmSync(path, { recursive: true });
    expect(await addWorktree(repo, path, 'main')).toBe(true);
    rmSync(readme);
    user.git('worktree', 'lock', '--reason', 'Kumiki is making it', path);
    expect(await addWorktree(repo, path, 'main')).toBe(true);
    expect(readFileSync(readme, 'utf8')).toBe('# Shop\n');
  });

  it("refuses a folder that holds somebody's files", async () => {
    const dir = scratch();
    writeFileSync(join(dir, 'letter.txt'), 'Dear');
    const adding = addWorktree(await openAndRecover(shop().path), dir, 'main');
    await expect(adding).rejects.toMatchObject({ code: 'taken' });
  });
});

describe('filling a worktree', () => {
  async function filled(user) {
    const repo = await openAndRecover(user.path);
    const path = join(scratch(), 'alice');
    await addWorktree(repo, path, 'main');
    return { ...repoAt(path), ...(await fillWorktree(repo, path)) };
  }

  it('copies the ignored files that are named, and keeps them out of commits', async () => {
    const user = shop({ '.gitignore': '.env\n*.key\nnode_modules\nlog\n' });
    user.write({
      '.worktreeinclude': '\uFEFF.env\r\n\r\ncerts/\r\nnotes.md\r\nnode_modules\r\n',
      '.env': 'TOKEN=1',
      'certs/鍵.key': 'key',
      'notes.md': 'not ignored',
      log: 'not named',
    });
    mkdirSync(join(user.path, '../packages'));
    symlinkSync('../packages', join(user.path, 'node_modules'));
    const alice = await filled(user);
    const has = (name) => existsSync(join(alice.path, name));
    expect(['.env', 'certs/鍵.key', 'notes.md', 'log', 'node_modules'].filter(has)).toEqual([
      '.env',
      'certs/鍵.key',
    ]);
    expect(alice.problems).toEqual([expect.stringContaining('node_modules')]);

    alice.write({ '.gitignore': '' });
    alice.git('add', '-A');
    await unstageIncluded(alice.path);
    expect(alice.git('diff', '--cached', '--name-only')).toBe('.gitignore');
  });

  it('finds a copied file in history, also where a later commit took it out', async () => {
    const user = shop({ '.gitignore': '*.key\n', '.worktreeinclude': '*.key\n' });
    user.write({ '鍵.key': 'secret', 'merged.key': 'secret', 'unused.key': 'secret' });
    const alice = await filled(user);
    const leaked = () => includedInHistory(alice.path, 'HEAD', ['main']);
    expect(await leaked()).toEqual([]);
    alice.git('add', '-f', '鍵.key');
    alice.commit({});
    alice.git('rm', '--cached', '鍵.key');
    alice.commit({});
    user.commit({ 'more.js': '' });
    alice.git('merge', '--no-commit', 'main');
    alice.git('add', '-f', 'merged.key');
    alice.commit({});
    expect(await leaked()).toEqual(['merged.key', '鍵.key']);
  });

  it("clones a submodule from the user's checkout, when its origin is out of reach", async () => {
    const [user, library] = [shop(), shop({ 'lib.js': 'code' })];
    user.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'vendor/lib');
    user.commit({});
    rmSync(library.path, { recursive: true });
    const config = readFileSync(join(user.path, '.git/config'), 'utf8');
    const alice = await filled(user);
    expect(alice.problems).toEqual([]);
    expect(readFileSync(join(alice.path, 'vendor/lib/lib.js'), 'utf8')).toBe('code');
    expect(alice.git('-C', 'vendor/lib', 'remote', 'get-url', 'origin')).toBe(library.path);
    expect(readFileSync(join(user.path, '.git/config'), 'utf8')).toBe(config);
  });
});
