/**
 * Runs one act on a repository, and kills itself just before its nth step. A step is a git command
 * or a change to a file; they are counted from the first note of what it is about to do.
 */
import childProcess from 'node:child_process';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { undoMerge } from '../../../src/main/git/merge/undo';
import { applyMerge } from '../../../src/main/git/merge/merge';
import { planMerge } from '../../../src/main/git/merge/plan';
import { removeWorktree } from '../../../src/main/git/trash/remove';
import { restoreWorktree } from '../../../src/main/git/trash/restore';

const [act, root, argument, lastStep] = process.argv.slice(2);
const repo = { root, commonDir: `${root}/.git` };
const hookWorktree = {
  parent: `${root}/../hooks`,
  setUp: () => Promise.resolve([]),
  run: (cwd, command) => {
    const { status } = childProcess.spawnSync('sh', ['-c', command], { cwd });
    return Promise.resolve({ passed: status === 0, output: '' });
  },
  tearDown: () => Promise.resolve(),
};

let steps = 0;
for (const [module, names] of [
  [fs, ['rename', 'link']],
  [childProcess, ['spawn']],
]) {
  for (const name of names) {
    const real = module[name];
    module[name] = (...args) => {
      const counts = steps > 0 || String(args[0]).includes('/pending/');
      if (counts && ++steps === Number(lastStep)) process.kill(process.pid, 'SIGKILL');
      return real(...args);
    };
  }
}
syncBuiltinESMExports();
process.env.DOOMED = String(process.pid);

const acts = {
  remove: () => removeWorktree(repo, argument, { confirm: true }),
  restore: () => restoreWorktree(repo, argument),
  merge: async () =>
    applyMerge(repo, await planMerge(repo, { branch: argument }), {
      message: 'Merge',
      hookWorktree,
    }),
  undo: () => undoMerge(repo),
};
await acts[act]();
