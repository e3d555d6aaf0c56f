import { watch } from 'chokidar';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { call, write } from '../../test/support/model';
import { repoAt } from '../../test/support/repo';
import { median, percentile, timed } from '../support/measure';
import { report, withTeam } from './rig';

const p95 = (values) =>
  `p95 ${percentile(values, 0.95).toFixed(1)} ms, median ${percentile(values, 0.5).toFixed(1)} ms`;

/** Longer than chokidar's throttle, and than the end of the last turn. */
const PAUSE_MS = 100;

async function bareWriteAndWatch(dir, count) {
  mkdirSync(dir);
  const file = join(dir, 'inbox.json');
  writeFileSync(file, '[]');
  const watcher = watch(dir, { ignoreInitial: true, atomic: false, ignored: /\.(lock|tmp)$/ });
  await once(watcher, 'ready');
  const times = [];
  for (let index = 0; index < count; index++) {
    await setTimeout(PAUSE_MS);
    const seen = once(watcher, 'change');
    times.push(
      await timed(async () => {
        const release = await lock(file);
        await writeFile(`${file}.tmp`, JSON.stringify([index]), { flush: true });
        await rename(`${file}.tmp`, file);
        await Promise.all([release(), seen]);
      }),
    );
  }
  await watcher.close();
  return times;
}

export async function message() {
  let heard = () => {};
  await withTeam(
    () => (heard(), 'Heard.'),
    {},
    async ({ root, store, hire }) => {
      await hire(['alice']);
      const times = [];
      for (let index = 0; index < 100; index++) {
        await setTimeout(PAUSE_MS);
        const request = new Promise((resolve) => (heard = resolve));
        times.push(
          await timed(() => {
            void store.mail.send('alice', { from: 'user', text: `Message ${index}`, plain: true });
            return request;
          }),
        );
      }
      const bare = await bareWriteAndWatch(join(root, 'bare'), 100);
      report(
        'A message, to the next model request',
        p95(times),
        'p95 ≤ 25 ms',
        `a bare locked write and watch, ${p95(bare)}`,
      );
    },
  );
}

function bareGitSteps(root, repo, count) {
  const trees = ['one', 'two'].map((name) => {
    repo.git('worktree', 'add', '-q', '--detach', join(root, name));
    return repoAt(join(root, name));
  });
  repo.git('branch', 'bare');
  trees[0].git('checkout', '-q', '-b', 'bare-0');
  return Array.from({ length: count }, (_, index) => {
    const [tree, next] = [trees[index % 2], trees[(index + 1) % 2]];
    tree.write({ [`bare-${index}`]: 'x' });
    const start = performance.now();
    tree.git('add', '-A');
    tree.git('-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-q', '-m', 'Task');
    tree.git('-c', 'user.name=a', '-c', 'user.email=a@b', 'merge', '-q', 'bare');
    tree.git('update-ref', 'refs/heads/bare', 'HEAD');
    next.git('checkout', '-q', '-b', `bare-${index + 1}`, 'bare');
    return performance.now() - start;
  });
}

export async function handOver() {
  const count = Number(process.env.BENCH_SIZE ?? 40);
  const times = [];
  let completedAt;
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const teammate = ({ letters, task, result }) => {
    if (letters.some((letter) => letter.task)) {
      if (completedAt) times.push(performance.now() - completedAt);
      if (times.length === count) finish();
      return write(`task-${task.id}`, 'x');
    }
    if (result?.name !== 'write') return 'Over.';
    completedAt = performance.now();
    return call('TaskUpdate', { taskId: task.id, status: 'completed' });
  };
  await withTeam(teammate, { mode: 'acceptEdits' }, async ({ root, repo, ask, hire }) => {
    await hire(['alice', 'bob']);
    const edits = Array.from({ length: count + 1 }, (_, index) => ({
      op: 'create',
      ref: `t${index}`,
      subject: 'Link',
      owner: index % 2 ? 'alice' : 'bob',
      blockedBy: index ? [`t${index - 1}`] : [],
    }));
    await ask('task.edit', { edits });
    await finished;
    await setTimeout(1000);
    const bare = bareGitSteps(root, repo, count);
    report(
      'A completed task, to its dependent’s first request',
      `${p95(times)}, ${(median(times) / median(bare)).toFixed(2)} ×`,
      '≤ 3 ×',
      `the same git steps, ${p95(bare)}`,
    );
  });
}
