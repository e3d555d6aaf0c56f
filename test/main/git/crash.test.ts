import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';
import { beforeAll, describe, expect, it } from 'vitest';
import { openAndRecover } from '../../../src/main/git/open';
import { scratch } from '../../support/scratch';
import { collectGarbage, contentsOf, hazard, openApi, sh, stateOf } from './support';

let doomed;
beforeAll(async () => {
  // Built once, since it is started dozens of times; and in the project, to find its packages.
  mkdirSync('.cache', { recursive: true });
  const outDir = mkdtempSync(resolve('.cache/doomed-'));
  await build({
    configFile: false,
    logLevel: 'error',
    build: { ssr: 'test/main/git/doomed.ts', outDir },
  });
  doomed = join(outDir, 'doomed.js');
  return () => rmSync(outDir, { recursive: true });
});

/** Whether it was killed. */
function die(args, step, env = {}) {
  const options = { env: { ...process.env, ...env }, encoding: 'utf8' };
  const { signal, status, stderr } = spawnSync(process.execPath, [doomed, ...args, step], options);
  if (!signal) expect(status, stderr).toBe(0);
  return signal === 'SIGKILL';
}

const script = (path, text) => writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });

/** A PATH whose git is killed, and Kumiki with it, while it holds the lock on a ref. */
function dyingWithLockOn(ref) {
  const bin = scratch();
  script(
    join(bin, 'reference-transaction'),
    `[ "$1" = prepared ] && grep -q ${ref} && kill -9 $DOOMED $PPID; exit 0`,
  );
  script(
    join(bin, 'git'),
    `for arg; do shift; [ "$arg" = core.hooksPath=/dev/null ] && arg=core.hooksPath=${bin}
     set -- "$@" "$arg"; done; exec ${sh(bin, 'command -v git').trim()} "$@"`,
  );
  return { PATH: `${bin}:${process.env.PATH}` };
}

const locksIn = (repo) => sh(repo, "find .git -name '*.lock' -o -name 'index.kumiki*'");

/** Kills the act at each step, and inside git at each ref. `judge` names the state that is left. */
async function killEverywhere({ dir, target }, args, refs, judge) {
  const backup = scratch();
  sh(dir, `cp -a . ${backup}`);
  const seen = new Set();
  const attempt = async (step, env) => {
    sh(dir, `rm -rf ./*; cp -a ${backup}/. .`);
    if (!die(args, step, env)) return false;
    if (env) expect(locksIn(target.repo)).not.toBe('');
    await openAndRecover(target.repo);
    expect(locksIn(target.repo), `step ${step}`).toBe('');
    seen.add(await judge());
    return true;
  };
  for (const ref of refs) expect(await attempt(0, dyingWithLockOn(ref))).toBe(true);
  for (let step = 1; await attempt(step); step++);
  expect([...seen].sort()).toEqual(['new', 'old']);
}

describe('killed at any step, the next start finds the old state or the new', () => {
  function worktree() {
    const made = hazard('mid-merge');
    const { call } = openApi();
    const { target, user } = made;
    const whole = stateOf(target);
    const isInTrash = async () => {
      const entries = await call('trash.list', target);
      expect(entries).toHaveLength(existsSync(target.path) ? 0 : 1);
      for (const { id } of entries) {
        expect(user.git('branch', '--list', 'task')).toBe('');
        collectGarbage(user);
        await call('trash.restore', { repo: target.repo, id });
      }
      expect(stateOf(target)).toEqual(whole);
      user.git('fsck', '--no-dangling');
      return entries.length > 0;
    };
    return { ...made, call, isInTrash };
  }
  const REFS = ['refs/kumiki/trash', 'refs/heads/task'];

  it('for a removal', async () => {
    const made = worktree();
    const args = ['remove', made.target.repo, made.target.path];
    await killEverywhere(made, args, REFS, async () => ((await made.isInTrash()) ? 'new' : 'old'));
  });

  it('for a restore', async () => {
    const made = worktree();
    const { id } = await made.call('worktree.remove', { ...made.target, confirm: true });
    const args = ['restore', made.target.repo, id];
    await killEverywhere(made, args, REFS, async () => ((await made.isInTrash()) ? 'old' : 'new'));
  });

  function dirtyCheckout() {
    const made = hazard('fresh');
    const { user, work } = made;
    rmSync(join(work.path, 'config.ini'));
    work.commit({ 'a/new.js': 'new\n', 'run.sh': 'changed\n', 'src/app.js': 'changed\n' });
    sh(user.path, 'echo edit >>README.md; git add -A; echo edit >>package.json; echo x >.env');
    const state = () => ({
      files: contentsOf(user.path, /^\/\.git$/),
      status: user.git('status', '--short'),
      tree: user.git('rev-parse', 'main^{tree}'),
    });
    const { call } = openApi();
    const request = { repo: user.path, branch: 'task' };
    return { ...made, state, call: (name) => call(name, request) };
  }

  it.each(['merge', 'undo'])('for a %s', async (act) => {
    const made = dirtyCheckout();
    const { state, call } = made;
    const unmerged = state();
    await call('merge.apply');
    const merged = state();
    if (act === 'merge') await call('merge.undo');
    await killEverywhere(made, [act, made.target.repo, 'task'], ['refs/heads/main'], async () => {
      const isMerged = (await call('merge.last')) !== null;
      expect(state()).toEqual(isMerged ? merged : unmerged);
      return isMerged === (act === 'merge') ? 'new' : 'old';
    });
  });

  it('for a merge that had written half of its files, keeping a later edit', async () => {
    const { user, state } = dirtyCheckout();
    const before = state();
    script(join(user.path, '.git/smudge'), '[ "$DOOMED" ] && kill -9 $DOOMED $PPID; cat');
    user.write({ '.git/info/attributes': 'app.js filter=x\n' });
    user.git('config', 'filter.x.smudge', '.git/smudge');
    const halfMerge = () => {
      expect(die(['merge', user.path, 'task'], 0)).toBe(true);
      expect(readFileSync(join(user.path, 'run.sh'), 'utf8')).toBe('changed\n');
    };

    halfMerge();
    user.write({ 'a/new.js': 'ne' });
    await openAndRecover(user.path);
    expect(state()).toEqual(before);

    halfMerge();
    user.write({ 'run.sh': 'typed after the crash\n' });
    await openAndRecover(user.path);
    expect(user.git('status', '--short')).toBe(`${before.status}\n M run.sh`);
  });

  it('for a merge killed in a hook', async () => {
    const { user, state } = dirtyCheckout();
    const before = state();
    mkdirSync(join(user.path, '.git/hooks'));
    script(join(user.path, '.git/hooks/pre-commit'), 'kill -9 $DOOMED');
    expect(die(['merge', user.path, 'task'], 0)).toBe(true);
    await openAndRecover(user.path);
    expect(state()).toEqual(before);
    expect(user.git('worktree', 'list')).not.toContain('scratch');
  });
});
