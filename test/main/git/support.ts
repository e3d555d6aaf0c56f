import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { openConnection } from '../../support/connection';
import { repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';

const MAKE_HAZARD = resolve('test/fixtures/make-hazard.sh');

export const hazardNames = () =>
  execFileSync('bash', [MAKE_HAZARD, 'list'], { encoding: 'utf8' }).trim().split('\n');

/** A repository on `main` with a worktree on `task`, in one of the fixture's states. */
export function hazard(name, dir = scratch()) {
  const made = JSON.parse(execFileSync('bash', [MAKE_HAZARD, name, dir], { encoding: 'utf8' }));
  const target = { repo: made.repo, path: made.worktree };
  return {
    dir,
    verdict: made.expect,
    target,
    user: repoAt(made.repo),
    work: repoAt(made.worktree),
  };
}

export function sh(cwd, script) {
  return execFileSync('bash', ['-ec', script], { cwd, encoding: 'utf8', stdio: 'pipe' });
}

/** The API, with a home of its own. */
export function openApi() {
  const home = join(scratch(), 'kumiki');
  const api = openConnection({ ...process.env, KUMIKI_HOME: home });
  onTestFinished(() => api.close());
  return { ...api, home };
}

/** Every name, mode, link and byte below a folder. */
export function contentsOf(folder, skip = /$^/) {
  const contents = {};
  const visit = (name) => {
    const path = Buffer.concat([Buffer.from(folder), Buffer.from(name, 'latin1')]);
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry || skip.test(name)) return;
    const bytes = entry.isFile() ? readFileSync(path) : '';
    const link = entry.isSymbolicLink() ? readlinkSync(path) : '';
    contents[name] = `${entry.mode} ${link} ${createHash('sha1').update(bytes).digest('hex')}`;
    if (entry.isDirectory()) {
      for (const child of readdirSync(path, 'latin1')) visit(`${name}/${child}`);
    }
  };
  visit('');
  return contents;
}

/** All that a removal takes away. */
export function stateOf({ repo, path }) {
  const reflog = join(repo, '.git/logs/refs/heads/task');
  const admins = contentsOf(join(repo, '.git/worktrees'));
  delete admins[''];
  return {
    files: contentsOf(path),
    admins,
    checkout: contentsOf(repo, /^\/\.git$/),
    refs: repoAt(repo).git('for-each-ref'),
    reflog: contentsOf(reflog),
  };
}

/** Does all that git can to destroy what nothing names. */
export function collectGarbage(user) {
  user.git('worktree', 'prune');
  user.git('reflog', 'expire', '--expire=now', '--all');
  user.git('gc', '--quiet', '--prune=now');
}
