import { watch } from 'chokidar';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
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

/** Gives a function that writes under the lock. The watcher reads the file, and calls `post`. */
async function bareWatchAndPost(dir, post) {
  mkdirSync(dir);
  const file = join(dir, 'inbox.json');
  writeFileSync(file, '[]');
  const watcher = watch(dir, { ignoreInitial: true, atomic: false, ignored: /\.(lock|tmp)$/ });
  await once(watcher, 'ready');
  watcher.on('change', () => readFile(file).then(post));
  const send = async (text) => {
    const release = await lock(file);
    await writeFile(`${file}.tmp`, JSON.stringify([text]), { flush: true });
    await rename(`${file}.tmp`, file);
    await release();
  };
  return { send, close: () => watcher.close() };
}

export async function message() {
  let heard = () => {};
  let body;
  const teammate = (turn) => (heard(), (body = turn.body), 'Heard.');
  await withTeam(teammate, {}, async ({ root, env, store, hire }) => {
    await hire(['alice']);
    const headers = { 'x-api-key': env.ANTHROPIC_API_KEY, 'anthropic-version': '2023-06-01' };
    const bare = await bareWatchAndPost(join(root, 'bare'), async () => {
      const request = { method: 'POST', headers, body: JSON.stringify(body) };
      await (await fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages`, request)).text();
    });
    const untilHeard = async (send) => {
      await setTimeout(PAUSE_MS);
      return timed(() => new Promise((resolve) => ((heard = resolve), send())));
    };
    const [times, bareTimes] = [[], []];
    for (let index = 0; index < 100; index++) {
      const mail = { from: 'user', text: `Message ${index}`, plain: true };
      times.push(await untilHeard(() => store.mail.send('alice', mail)));
      bareTimes.push(await untilHeard(() => bare.send(mail)));
    }
    await bare.close();
    report(
      'A message, to the next model request',
      `${p95(times)}, ${(percentile(times, 0.95) / percentile(bareTimes, 0.95)).toFixed(2)} ×`,
      'p95 ≤ 25 ms and ≤ 3 ×',
      `a bare locked write, watch and post of the same request, ${p95(bareTimes)}`,
    );
  });
}

/** Gives a function that times one hand-over between two worktrees. */
function bareGitSteps(root, repo) {
  const trees = ['one', 'two'].map((name) => {
    repo.git('worktree', 'add', '-q', '--detach', join(root, name));
    return repoAt(join(root, name));
  });
  repo.git('branch', 'bare');
  trees[0].git('checkout', '-q', '-b', 'bare-0');
  return (index) => {
    const [tree, next] = [trees[index % 2], trees[(index + 1) % 2]];
    tree.write({ [`bare-${index}`]: 'x' });
    const start = performance.now();
    tree.git('add', '-A');
    tree.git('-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-q', '-m', 'Task');
    tree.git('-c', 'user.name=a', '-c', 'user.email=a@b', 'merge', '-q', 'bare');
    tree.git('update-ref', 'refs/heads/bare', 'HEAD');
    next.git('checkout', '-q', '-b', `bare-${index + 1}`, 'bare');
    return performance.now() - start;
  };
}

export async function handOver() {
  const count = Number(process.env.BENCH_SIZE ?? 40);
  const [times, bare] = [[], []];
  let bareStep;
  let completedAt;
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const teammate = async ({ letters, task, result }) => {
    if (letters.some((letter) => letter.task)) {
      if (completedAt) times.push(performance.now() - completedAt);
      // The two take turns, as the machine's speed wanders, and neither runs beside the other.
      await setTimeout(PAUSE_MS);
      bare.push(bareStep(bare.length));
      if (times.length === count) finish();
      return write(`task-${task.id}`, 'x');
    }
    if (result?.name !== 'write') return 'Over.';
    completedAt = performance.now();
    return call('TaskUpdate', { taskId: task.id, status: 'completed' });
  };
  await withTeam(teammate, {}, async ({ root, repo, ask, hire }) => {
    await hire(['alice', 'bob']);
    bareStep = bareGitSteps(root, repo);
    const edits = Array.from({ length: count + 1 }, (_, index) => ({
      op: 'create',
      ref: `t${index}`,
      subject: 'Link',
      owner: index % 2 ? 'alice' : 'bob',
      blockedBy: index ? [`t${index - 1}`] : [],
    }));
    await ask('task.edit', { edits });
    await finished;
    report(
      'A completed task, to its dependent’s first request',
      `${p95(times)}, ${(median(times) / median(bare)).toFixed(2)} ×`,
      '≤ 3 ×',
      `the same git steps, ${p95(bare)}`,
    );
  });
}
