// Whether claims and sends stay flat as a team grows, and how soon a watcher hears of a message.
import { execFileSync } from 'node:child_process';
import { rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import { openConnection } from '../test/support/connection';
import { writeJson } from '../src/main/store/files';
import { Home } from '../src/main/store/home';
import { isolatedEnv } from '../test/support/env';
import { makeRepo } from '../test/support/repo';
import { benchFolder, CLI, percentile, timed } from './support/measure';

const root = benchFolder();
const env = isolatedEnv(root);
const repo = makeRepo(join(root, 'repo'), undefined, env);
const api = openConnection(env);
const storeOf = (name) => new Home(env.KUMIKI_HOME).team(name);

/** Takes turns, so that a busy machine slows both alike. */
async function compare(
  what,
  [subject, baseline],
  baselineName,
  { rounds = 41, quantile = 0.5 } = {},
) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    times[0].push(await subject());
    times[1].push(await baseline());
  }
  const [a, b] = times.map((all) => percentile(all, quantile));
  console.log(
    `${what}: ${a.toFixed(1)} ms (${baselineName}: ${b.toFixed(1)} ms; ${(a / b).toFixed(2)}×)`,
  );
}

/** A team whose first tasks are completed, with files of the size that a real run leaves. */
async function withTasks(count, completed) {
  const name = `tasks-${count}-${completed}`;
  await api.call('team.create', { name, repo: repo.path });
  const { dir } = storeOf(name).tasks;
  const commit = repo.git('rev-parse', 'HEAD');
  const landed = {
    status: 'completed',
    owner: 'bob',
    metadata: { kumiki: { note: 'Done. '.repeat(30), landing: { from: commit, to: commit } } },
  };
  for (let id = 1; id <= count; id++) {
    const task = { id: String(id), subject: 'Work', description: 'Do it. '.repeat(100) };
    const state = id <= count * completed ? landed : { status: 'pending' };
    const stored = { ...task, ...state, blocks: [], blockedBy: [] };
    writeFileSync(join(dir, `${id}.json`), JSON.stringify(stored, null, 2));
  }
  return name;
}

const teams = async (completed) => [
  await withTasks(10_000, completed),
  await withTasks(1000, completed),
];
const [fresh, halfDone, nearlyDone] = [await teams(0), await teams(0.5), await teams(0.9)];

const claimCommand = (team) => () =>
  timed(() =>
    execFileSync(process.execPath, [CLI, 'task', 'claim', '--as', 'alice', '--team', team], {
      env,
    }),
  );
for (const [what, pair] of [
  ['none', fresh],
  ['half', halfDone],
  ['nine tenths', nearlyDone],
]) {
  const title = `kumiki task claim among 10,000 tasks, ${what} completed`;
  await compare(title, pair.map(claimCommand), 'among 1,000', { rounds: 11 });
}

const coldClaim = (name) => () => timed(() => storeOf(name).tasks.claim('alice'));
await compare('Its search alone, none completed', fresh.map(coldClaim), 'among 1,000');
await compare('Its search alone, half completed', halfDone.map(coldClaim), 'among 1,000', {
  rounds: 5,
});

const running = halfDone.map((name) => storeOf(name).tasks);
const stops = await Promise.all(running.map((tasks) => tasks.watch(() => {})));
const warmClaim = (tasks) => () => timed(() => tasks.claim('alice'));
await compare('A claim in a running team, half completed', running.map(warmClaim), 'among 1,000');

const message = { from: 'bob', text: 'A message of an ordinary length.' };
const senders = [];
for (const count of [100_000, 10_000]) {
  const { mail } = storeOf(`mail-${count}`);
  const old = { ...message, to: 'alice', timestamp: '', read: true };
  await mail.delivered.append(
    Array.from({ length: count }, (_, id) => ({ ...old, id: String(id) })),
  );
  senders.push(() =>
    timed(async () => mail.acknowledge('alice', [(await mail.send('alice', message)).id])),
  );
}
await compare('A send and its delivery after 100,000 messages', senders, 'after 10,000');

const [writer, reader] = [storeOf('latency').mail, storeOf('latency').mail];
const bare = join(root, 'bare.json');
let hear = () => {};
await writer.send('alice', message);
stops.push(await reader.watch(async () => (await reader.peek('alice')).length > 1 && hear()));
const bareWatch = watch(root, (_event, name) => name === 'bare.json' && hear());
const untilHeard = async (write) => {
  let written;
  const time = await timed(() => new Promise((resolve) => ((hear = resolve), (written = write()))));
  return [time, await written];
};
const viaStore = async () => {
  const [time, { id }] = await untilHeard(() => writer.send('alice', message));
  await writer.acknowledge('alice', [id]);
  return time;
};
const bareWrite = async () => {
  const release = await lockfile.lock(bare, { realpath: false });
  await writeJson(bare, [message]);
  await release();
};
const viaBare = async () => (await untilHeard(bareWrite))[0];
await compare(
  'From a send to a watcher holding it, p95',
  [viaStore, viaBare],
  'a bare locked write and watch',
  { rounds: 200, quantile: 0.95 },
);

bareWatch.close();
await Promise.all(stops.map((stop) => stop()));
await api.close();
rmSync(root, { recursive: true, force: true });
