// A host with 100 ms of round trip: opening a large team, a streamed word, and an idle server.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer, connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connectToHost } from '../src/main/client/hosts/connection';
import { quote } from '../src/main/lib/quote';
import { isolatedEnv } from '../test/support/env';
import { cast, startScriptedServer, steps } from '../test/support/model';
import { makeRepo } from '../test/support/repo';
import { benchFolder, CLI, median, percentile, timed } from './support/measure';
import { report } from './team/rig';

const ROUND_TRIP_MS = 100;
const TASKS = Number(process.env.BENCH_TASKS ?? 1000);
const IDLE_SECONDS = Number(process.env.BENCH_IDLE_SECONDS ?? 20);
const DELAY = fileURLToPath(new URL('remote/delay.mjs', import.meta.url));

const root = benchFolder();
const model = await startScriptedServer({
  script: cast({ 'team-lead': steps('word '.repeat(600)) }),
  pace: 20,
});

/** When each piece of text left the model. */
const sentAt = [];
const tap = createServer({ noDelay: true }, (near) => {
  const far = connect(new URL(model.url).port, '127.0.0.1').on('error', () => {});
  near
    .on('error', () => {})
    .pipe(far)
    .pipe(near);
  far.on('data', (chunk) => {
    const pieces = String(chunk).split('"text_delta"').length - 1;
    sentAt.push(...Array(pieces).fill(performance.now()));
  });
});
await once(tap.listen(0, '127.0.0.1'), 'listening');

const env = isolatedEnv(root, `http://127.0.0.1:${tap.address().port}`);
const repo = makeRepo(join(root, 'repo'), undefined, env).path;
const server = spawn(process.execPath, [CLI, 'serve'], {
  env,
  stdio: ['ignore', 'pipe', 'ignore'],
});
const exited = once(server, 'exit');
await once(server.stdout, 'data');

// It only joins, so nothing detached can be left behind.
const bridge = [process.execPath, CLI, 'serve', '--stdio', '--no-start'];
const via = `${[process.execPath, DELAY, String(ROUND_TRIP_MS / 2), ...bridge].map(quote).join(' ')} #`;
const open = () => connectToHost({ name: 'bench', via }, env);

function cpuSeconds() {
  if (process.platform === 'linux') {
    const fields = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) / 100;
  }
  const time = execFileSync('ps', ['-o', 'time=', '-p', String(server.pid)], { encoding: 'utf8' });
  return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

const client = open();
try {
  await client.call('team.create', { name: 'large', repo, draft: true });
  const edits = Array.from({ length: TASKS }, (_, at) => ({
    op: 'create',
    subject: `Task ${at + 1}`,
    description: 'What is to be done, and how it is checked. '.repeat(8),
    blockedBy: at >= 10 ? [`t${at - 10}`] : [],
    ref: `t${at}`,
  }));
  await client.call('task.edit', { team: 'large', edits });

  const opens = [];
  for (let round = 0; round < 5; round++) {
    const fresh = open();
    const team = { team: 'large' };
    opens.push(
      await timed(() =>
        Promise.all([fresh.call('team.watch', team), fresh.call('layout.read', team)]),
      ),
    );
    await fresh.close();
  }
  report(`Connect, and get a team of ${TASKS} tasks`, `${median(opens).toFixed(0)} ms`, '2,000 ms');

  const heardAt = [];
  client.on(({ delta }) => delta?.kind === 'text' && heardAt.push(performance.now()));
  await client.call('stream.watch', { team: 'talk', member: 'team-lead' });
  await client.call('team.run', { name: 'talk', repo, goal: 'Talk.' });
  await client.call('team.wait', { team: 'talk' });
  // From the end, since the first pieces may have come as one.
  const lags = heardAt.map((at, place) => at - sentAt.at(place - heardAt.length));
  report(
    `A streamed word reaches the client (${lags.length} words)`,
    `${median(lags).toFixed(0)} ms, 95% within ${percentile(lags, 0.95).toFixed(0)} ms`,
    `${ROUND_TRIP_MS + 50} ms`,
  );

  await Promise.all([client.call('teams.watch', {}), client.call('team.watch', { team: 'large' })]);
  await sleep(3000);
  const before = cpuSeconds();
  await sleep(IDLE_SECONDS * 1000);
  const share = (100 * (cpuSeconds() - before)) / IDLE_SECONDS;
  report('An idle kumiki serve, with a client watching', `${share.toFixed(2)}% of a core`, '1%');
} finally {
  await client.close();
  server.kill();
  await exited;
  tap.close();
  await model.close();
  rmSync(root, { recursive: true, force: true });
}
