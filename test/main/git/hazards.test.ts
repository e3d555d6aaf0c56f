import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { collectGarbage, contentsOf, hazard, hazardNames, openApi, sh, stateOf } from './support';

async function provesItself({ dir, target, user }, verdict) {
  const { call } = openApi();
  const untouched = contentsOf(dir);
  const inspection = await call('worktree.inspect', target);
  expect(inspection.verdict, JSON.stringify(inspection.findings)).toBe(verdict);
  expect(inspection.findings.length > 0).toBe(verdict !== 'safe');
  expect(contentsOf(dir)).toEqual(untouched);

  const before = stateOf(target);
  if (verdict === 'refuse') {
    const removal = call('worktree.remove', { ...target, confirm: true });
    await expect(removal).rejects.toMatchObject({ code: 'refused' });
    return expect(stateOf(target)).toEqual(before);
  }
  const confirm = verdict === 'at-risk' ? inspection.digest : undefined;
  const { id } = await call('worktree.remove', { ...target, confirm });
  expect(existsSync(target.path)).toBe(false);
  expect(user.git('branch', '--list', 'task')).toBe('');
  expect(user.git('worktree', 'list')).not.toContain('\n');

  collectGarbage(user);
  await call('trash.restore', { repo: target.repo, id });
  expect(stateOf(target)).toEqual(before);
  user.git('fsck', '--no-dangling');
}

describe('a worktree gets its verdict, and comes back whole after gc', () => {
  it.each(hazardNames())('%s', (name) => {
    const made = hazard(name);
    return provesItself(made, made.verdict);
  });

  const commit = 'git add -A; git commit -qm';
  const ignore = (name) => `mkdir -p ../repo/.git/info; echo '${name}' >>../repo/.git/info/exclude`;
  it.each([
    ['a repository in a tracked folder', 'at-risk', 'fresh', 'git init -q src'],
    ['a repository in node_modules', 'at-risk', 'fresh', 'git init -q node_modules/@me/pad'],
    [
      'a package that pip checked out to be edited',
      'at-risk',
      'fresh',
      `${ignore('.venv')}; git init -q .venv/src/pad`,
    ],
    [
      'a repository in a rebuildable folder that ignores itself',
      'at-risk',
      'fresh',
      `git init -q venv/pad; echo '*' >venv/.gitignore`,
    ],
    [
      'a folder that only looks rebuildable',
      'at-risk',
      'fresh',
      `${ignore('dist2')}; mkdir dist2; echo x >dist2/a`,
    ],
    ['a file with a rebuildable name', 'at-risk', 'fresh', 'echo notes >node_modules'],
    [
      'a secret beside tracked build files',
      'at-risk',
      'fresh',
      `mkdir build; echo x >build/a; ${commit} B; git -C ../repo merge -q task; echo x >build/.env`,
    ],
    [
      "an .env that the checkout's is a link to",
      'at-risk',
      'fresh',
      'echo x >.env; ln -s "$PWD/.env" ../repo/.env',
    ],
    ['a mode that the settings hide', 'at-risk', 'mode-only', 'git config core.fileMode false'],
    [
      'work that was committed and taken out',
      'at-risk',
      'fresh',
      `echo x >a; ${commit} A; rm a; ${commit} B`,
    ],
    [
      'a branch held only by its own alias',
      'at-risk',
      'unmerged-commits',
      'git symbolic-ref refs/heads/alias refs/heads/task; git symbolic-ref refs/heads/other refs/heads/main',
    ],
    [
      'work that a merge driver would drop',
      'at-risk',
      'fresh',
      `git config merge.ours.driver true; echo 1 >>run.sh; ${commit} A; cd ../repo; echo '* merge=ours' >.gitattributes; echo 2 >>run.sh; ${commit} B`,
    ],
    ['staged work whose folder is gone', 'at-risk', 'staged-only', 'rm -rf "$PWD"'],
    ['an orphan branch', 'at-risk', 'fresh', 'git checkout -q --orphan new; git branch -D task'],
    ['a split index', 'at-risk', 'staged-differs', 'git update-index --split-index'],
    [
      'a stash in a submodule',
      'at-risk',
      'submodule-clean',
      'cd library; echo x >>README.md; git stash -q',
    ],
    [
      'an ignored file in a submodule',
      'at-risk',
      'submodule-clean',
      `cd library; echo x >.gitignore; echo .gitignore >>.gitignore; echo x >x`,
    ],
    [
      'commits in a submodule that was put away',
      'at-risk',
      'submodule-unpushed',
      'rm -rf library; mkdir library',
    ],
    [
      'a stopped cherry-pick of dropped commits',
      'at-risk',
      'fresh',
      `cd ../repo; git switch -qc side; echo 1 >run.sh; ${commit} A; echo 2 >b; ${commit} B; git switch -q main; cd ../wt; echo 3 >run.sh; ${commit} C; git cherry-pick main..side || git branch -D side`,
    ],
    [
      'a copy of an ignored folder',
      'safe',
      'fresh',
      `${ignore('certs')}; mkdir -p certs/a; echo x >certs/a/k; cp -r certs ../repo`,
    ],
    [
      'a cache that ignores itself',
      'safe',
      'fresh',
      `mkdir -p .pytest_cache/v; echo '*' >.pytest_cache/.gitignore; echo x >.pytest_cache/v/a`,
    ],
    [
      'flags without edits, and a sparse checkout',
      'safe',
      'fresh',
      'git update-index --assume-unchanged run.sh; git sparse-checkout set docs',
    ],
    [
      'a branch that was pushed',
      'safe',
      'unmerged-commits',
      'git update-ref refs/remotes/origin/task task',
    ],
    [
      'a squash into a branch that is not checked out',
      'safe',
      'squash-merged',
      'cd ../repo; git branch release; git reset -q --hard HEAD~',
    ],
    [
      'a merge that git can make again',
      'safe',
      'fresh',
      `cd ../repo; git switch -qc side; echo 1 >a; ${commit} A; git switch -q main; echo 2 >b; ${commit} B; cd ../wt; git merge -q side; git merge -q --no-edit main; git reset -q --hard main`,
    ],
    ['a folder that lost its .git file', 'refuse', 'modified', 'rm .git'],
    [
      "another worktree's .git file",
      'refuse',
      'fresh',
      'git worktree add -q ../other; cp ../other/.git .git',
    ],
  ])('%s', (_title, verdict, from, script) => {
    const made = hazard(from);
    sh(made.target.path, script);
    return provesItself(made, verdict);
  });
});
