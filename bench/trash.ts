/** Removing a worktree with 30,000 ignored files, and adding one of 50,000 tracked files. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openConnection } from '../test/support/connection';
import { openAndRecover } from '../src/main/git/open';
import { addWorktree } from '../src/main/git/worktree/worktrees';
import { isolatedEnv } from '../test/support/env';
import { makeRepo } from '../test/support/repo';
import { benchFolder, median, timed } from './support/measure';

const ROUNDS = Number(process.env.ROUNDS ?? 5);

const root = benchFolder();
process.env = isolatedEnv(root);
const api = openConnection(process.env);

function fill(folder, files) {
  for (let n = 0; n < files; n++) {
    const parent = join(folder, `package-${Math.floor(n / 30)}`, 'lib');
    if (n % 30 === 0) mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${n}.js`), `module.exports = ${n};\n`);
  }
}

/** The median of each way. They take turns, so that both meet the same load. */
async function compare(prepare, ways) {
  const times = ways.map(() => []);
  for (let round = 0; round < ROUNDS * ways.length; round++) {
    const path = join(mkdtempSync(join(root, 'round-')), 'worktree');
    prepare(path, round);
    const way = round % ways.length;
    times[way].push(await timed(() => ways[way](path)));
  }
  return times.map(median);
}

const ms = (time) => `${time.toFixed(0)} ms`;

try {
  const small = makeRepo(join(root, 'small'), { '.gitignore': 'node_modules\n' });
  await api.call('worktree.inspect', { path: small.path });
  const [removal, forced] = await compare(
    (path, round) => {
      small.git('worktree', 'add', '-b', `task-${round}`, path);
      fill(join(path, 'node_modules'), 30_000);
    },
    [
      async (path) => {
        const { status } = await api.call('worktree.remove', { path });
        if (status !== 'removed') throw new Error('It was not removed.');
      },
      (path) => small.git('worktree', 'remove', '--force', path),
    ],
  );
  console.log(
    `Inspect and remove, 30,000 ignored files: ${ms(removal)}; git worktree remove --force: ` +
      `${ms(forced)}; ${(forced / removal).toFixed(1)} times as fast (target: at least 3)`,
  );

  fill(join(root, 'large'), 50_000);
  const large = makeRepo(join(root, 'large'));
  const repo = await openAndRecover(large.path);
  const [added, plain] = await compare(() => {}, [
    (path) => addWorktree(repo, path, 'main'),
    (path) => large.git('worktree', 'add', '--quiet', '--detach', path, 'main'),
  ]);
  console.log(
    `Add a worktree, 50,000 files: ${ms(added)}; git worktree add: ${ms(plain)}; ` +
      `${(added / plain).toFixed(2)} times as long (target: at most 1.2)`,
  );
} finally {
  await api.close();
  rmSync(root, { recursive: true, force: true });
}
