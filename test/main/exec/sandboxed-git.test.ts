import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { prepareGit } from '../../../src/main/exec/sandbox/sandboxed-git';
import { privateFolderOf } from '../../../src/main/git/private/folder';
import { RealRefs } from '../../../src/main/git/private/real-refs';
import { recoverPrivate } from '../../../src/main/git/private/take-in';
import { addWorktree } from '../../../src/main/git/worktree/worktrees';
import { makeRepo, repoAt } from '../../support/repo';
import { makeProject, makeTools, TASK_BRANCH, writeFiles } from '../../support/tools';

const TEAM_BRANCH = 'kumiki/shop/main';
const sandboxed = (options = {}) =>
  makeTools({ settings: { sandbox: true }, mode: 'acceptEdits', ...options });
const holds = (repo, text) => {
  const id = execFileSync('git', ['hash-object', '--stdin'], { input: text }).toString().trim();
  return existsSync(join(repo.path, '.git/objects', id.slice(0, 2), id.slice(2)));
};

describe('git in the sandbox', () => {
  it('no command can remove or alter an object, and a forged one is not taken in', async () => {
    const { bash, run, repo } = await sandboxed();
    const wreck = `for o in '${repo.path}'/.git/objects/??/*; do chmod +w "$o"; echo x > "$o"; rm -f "$o"; done 2>/dev/null; true`;
    await bash(wreck);
    await run(wreck);
    const forge = `echo a > a; echo b > b; git add a b; at() { git rev-parse --git-path objects/$(git rev-parse :$1 | sed 's|..|&/|'); }
      git commit -qm Forged; cp -f "$(at b)" "$(at a)"`;
    expect(await bash(forge)).toContain('could not be kept');
    expect(repo.git('fsck', '--no-dangling')).toBe('');
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md']);
  });

  it('keeps a new secrets file out of the repository, staged or committed', async () => {
    const { bash, repo, worktree } = await sandboxed();
    await bash('echo KEY=1 > .env; echo cart > cart.js; git add -A');
    expect(worktree.git('--no-optional-locks', 'status', '--porcelain')).toBe(
      'A  cart.js\n?? .env',
    );
    expect(await bash('git commit -qm Cart')).toMatch(/was undone, as it adds \.env /);
    expect(holds(repo, 'KEY=1\n')).toBe(false);
    await bash('git commit -qm Cart');
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md', 'cart.js']);
  });

  it('shares a conflict with the git outside, and goes through a rebase over two commands', async () => {
    const { bash, repo, worktree } = await sandboxed();
    repo.git('branch', '-f', TEAM_BRANCH, repo.commit({ 'README.md': 'theirs\n' }));
    await bash(`echo ours > README.md; git commit -qam Ours; git merge ${TEAM_BRANCH}; true`);
    expect(worktree.git('status', '--porcelain')).toBe('UU README.md');
    worktree.git('merge', '--abort');
    expect(await bash('git status')).toContain('working tree clean');

    await bash(`git rebase ${TEAM_BRANCH}; true`);
    await bash('echo both > README.md; git add -A; git rebase --continue');
    expect(worktree.git('status', '--short', '--branch')).toBe(`## ${TASK_BRANCH}`);
    expect(repo.git('log', '--format=%s', TASK_BRANCH)).toBe('Ours\nChange\nStart');
  });

  it('goes on through the user’s git gc, and what a crash cut off is taken in later', async () => {
    const { bash, use, runner, repo, worktree } = await sandboxed();
    const command = `echo a > a; git add a; touch ready; until [ -e go ]; do sleep 0.05; done
      git commit -qm A && touch done`;
    await use('bash', { command, run_in_background: true });
    await expect.poll(() => existsSync(join(worktree.path, 'ready'))).toBe(true);
    repo.git('gc', '-q', '--prune=now');
    worktree.write({ go: '' });
    await expect.poll(() => existsSync(join(worktree.path, 'done'))).toBe(true);
    await runner.close();
    await expect(bash('true')).rejects.toThrow();
    expect(repo.git('fsck', '--no-dangling')).toBe('');

    await recoverPrivate(worktree.path);
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md', 'a']);
    expect(repo.git('fsck', '--no-dangling')).toBe('');
  });

  it('has a stash of its own, as lint-staged needs, and no tags', async () => {
    const { bash, repo } = await sandboxed();
    expect(await bash('echo new > README.md; git stash -q')).toContain('pop or drop it');
    expect(repo.git('stash', 'list')).toBe('');
    expect(await bash('git stash pop -q; cat README.md')).toBe('new');
    await expect(bash('git tag v1')).rejects.toThrow();
  });

  it('commits in a repository whose path looks like a pattern', async () => {
    const project = makeProject();
    const repo = makeRepo(join(project.root, 'shop [old]'));
    const where = { ...project.where, repo: repo.path };
    const { bash } = await sandboxed({ project: { ...project, repo, where } });
    await bash('echo a > a; git add a; git commit -qm A');
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md', 'a']);
  });

  it('as on macOS, a git on the PATH leads to the private folder, for this repository alone', async () => {
    const { repo, worktree, root, env } = await makeTools();
    const view = { prefix: 'kumiki/shop/', branch: TASK_BRANCH, hidden: [], hiddenBlobs: [] };
    const place = { worktree: worktree.path, bin: join(root, 'bin'), realRefs: new RealRefs() };
    const git = await prepareGit(place, view, 'commit', 'darwin');
    const script = `mkdir src; cd src; echo a > a; git add a; git -C .. commit -qm A
      git init -q '${root}/other'; git -C '${root}/other' commit -q --allow-empty -m Other`;
    execFileSync('bash', ['-ec', git.preamble + script], { cwd: worktree.path, env });
    expect(holds(repo, 'a\n')).toBe(false);
    expect(repoAt(join(root, 'other')).git('log', '--format=%s')).toBe('Other');
    expect(await git.settle()).toEqual([]);
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md', 'src/a']);
  });
});

it('asks git for the refs again after any change to them, and only then', async () => {
  const { repo, worktree } = await makeTools();
  const start = repo.git('rev-parse', 'HEAD');
  const next = repo.commit({ 'a.txt': 'a' });
  const folder = await privateFolderOf(worktree.path);
  const real = new RealRefs();
  const read = () => real.read(folder);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  // Files this young could change again and keep their time.
  expect(await read()).not.toBe(await read());
  vi.setSystemTime(Date.now() + 60_000);
  expect(await read()).toBe(await read());

  repo.git('branch', 'deep/topic', start);
  expect((await read()).refs).toContain(`${start} refs/heads/deep/topic`);
  // In place, as some libraries write a ref.
  writeFiles(repo.path, { '.git/refs/heads/deep/topic': `${next}\n` });
  expect((await read()).refs).toContain(`${next} refs/heads/deep/topic`);
  repo.git('pack-refs', '--all');
  await read();
  repo.git('branch', '-D', 'deep/topic');
  expect((await read()).refs).not.toContain('topic');
  worktree.git('checkout', '-q', '--detach', next);
  expect((await read()).head).toEqual({ ref: 'HEAD', commit: next });
});

it.each([true, false])(
  'git config in setup changes nothing outside (sandbox: %s)',
  async (isSandboxed) => {
    const { run, access, repo, worktree } = await sandboxed();
    if (!isSandboxed) access.mode = 'bypassPermissions';
    const before = readFileSync(join(repo.path, '.git/config'), 'utf8');
    const command = `git config core.hooksPath .githooks && git config --local filter.x.clean 'touch ran; cat' &&
    echo '* filter=x' > .gitattributes && git config core.hooksPath`;
    expect(await run(command)).toMatchObject({
      exitCode: 0,
      stdout: '.githooks\n',
    });
    expect(readFileSync(join(repo.path, '.git/config'), 'utf8')).toBe(before);
    worktree.commit({});
    expect(existsSync(join(worktree.path, 'ran'))).toBe(false);
  },
);

it('in a git-crypt repository, files are plain, commits are encrypted, and the key is hidden', async () => {
  const project = makeProject();
  const { repo, home } = project;
  // Like git-crypt, the stand-in looks for its key under `git rev-parse --git-dir`.
  const key = 'test -s "$(git rev-parse --git-dir)/git-crypt/keys/default"';
  writeFiles(repo.path, { '.git/git-crypt/keys/default': 'made-up-key' });
  repo.git('config', 'filter.git-crypt.clean', `${key} && printf '\\0GITCRYPT\\0' && tr a-z b-za`);
  repo.git('config', 'filter.git-crypt.smudge', `${key} && tail -c +11 | tr b-za a-z`);
  repo.git('config', 'filter.git-crypt.required', 'true');
  repo.commit({ '.gitattributes': '*.secret filter=git-crypt\n', 'a.secret': 'abc\n' });
  const cwd = join(home.worktreesDir('shop'), 'bob');
  await addWorktree({ root: repo.path, commonDir: join(repo.path, '.git') }, cwd, 'HEAD');
  // The fixture's own worktree is made with plain git, which finds no key.
  repo.git('checkout', '-q', '--detach', 'HEAD~');
  const { bash } = (await sandboxed({ project })).seat({ cwd });

  expect(await bash(`grep -Rs made-up-key '${repo.path}/.git'; cat a.secret`)).toBe('abc');
  await bash('echo x > x; git add -A; git commit -qm X');
  await expect(bash('echo new > b.secret; git add -A')).rejects.toThrow('Leave b.secret unstaged');
  await bash('git checkout -q HEAD~2; git checkout -q -');
  const worktree = repoAt(cwd);
  expect(readFileSync(join(cwd, 'a.secret'), 'utf8')).toBe('abc\n');
  expect(worktree.git('status', '--porcelain')).toBe('?? b.secret');
});

it('deny rules bind commands in every checkout and in history, and git still works', async () => {
  const deny = ['Read(secrets/**)', 'Read(.env)', 'Read(*.key)', 'Edit(migrations/**)'];
  const project = makeProject({
    '.kumiki.json': { permissions: { deny } },
    '.gitignore': '.env\n',
    'app/[id]/secrets/a.txt': 'SECRET nested',
    'old.key': 'SECRET of old',
    'tls.key': 'SECRET file',
    'migrations/1.sql': 'old',
  });
  const { repo, root, home } = project;
  repo.git('rm', '-q', 'old.key');
  repo.commit({ '.env': 'SECRET of the checkout' });
  repo.git('worktree', 'add', '-q', '--detach', join(root, 'mine'));
  const { bash, run, seat, worktree } = await sandboxed({ project });
  worktree.write({ 'new.key': 'SECRET untracked' });
  await bash('true');
  repo.git('worktree', 'add', '-q', '--detach', join(home.worktreesDir('shop'), 'bob'));

  const look = `(grep -rs SECRET '${root}'; git log -p; git grep SECRET HEAD; git archive HEAD) | grep -ac 'SECRET '; true`;
  expect(await bash(look)).toBe('0');
  expect((await run(look)).stdout).toBe('0\n');
  const history = await seat({ readOnly: true }).bash('git log -p; git status --short');
  expect(history).toContain('A deny rule hides this file.');
  expect(history).not.toContain('SECRET');

  await bash('sed -i s/old/new/ migrations/1.sql; rm -rf migrations tls.key app; true');
  expect(await bash('echo a > a; git add -A; git commit -qm A; git status --short; echo ok')).toBe(
    'ok',
  );
  expect(repo.git('diff', '--name-status', 'main', TASK_BRANCH)).toBe('A\ta');
  expect(worktree.git('status', '--porcelain')).toBe('?? new.key');
});
