// Opening a Claude Code team with a 200 MB transcript, and starting beside 500 leftover folders.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openConnection } from '../test/support/connection';
import { isolatedEnv } from '../test/support/env';

const root = mkdtempSync(join(tmpdir(), 'kumiki-bench-'));
const env = isolatedEnv(root);
const claude = env.CLAUDE_CONFIG_DIR;
cpSync(new URL('../test/fixtures/claude-code/2.1.358', import.meta.url), claude, {
  recursive: true,
});
const team = 'session-81ae9c9a';

/** Each figure is of a new API, which has nothing in memory. */
async function measure(work) {
  const api = openConnection(env);
  const start = performance.now();
  await work(api);
  const time = performance.now() - start;
  await api.close();
  return `${time.toFixed(0)} ms`;
}

const start = (api) => api.call('teams.watch', {});
const show = (api) => api.call('team.show', { team });
const readLog = (api) => api.call('log.read', { team, member: 'team-lead' });
async function listTasks(api) {
  await api.call('task.list', { team });
  await api.call('team.damaged', { team });
}
const listRequests = (api) => api.call('request.list', { team });
async function open(api) {
  await api.call('team.watch', { team });
  await api.call('log.watch', { team, member: 'team-lead' });
}

await measure(open);
const small = {
  start: await measure(start),
  log: await measure(readLog),
  tasks: await measure(listTasks),
  requests: await measure(listRequests),
  open: await measure(open),
  show: await measure(show),
};

const path = join(
  claude,
  'projects',
  '-home-dev-shop',
  '81ae9c9a-f71d-43bf-8d07-e3e274763783.jsonl',
);
const sample = readFileSync(path, 'utf8');
for (let copy = 0; statSync(path).size < 200e6; copy++) {
  appendFileSync(path, sample.replaceAll('"msg_', `"msg_${copy}`));
}
console.log(`The end of a 200 MB log: ${await measure(readLog)} (of 0.1 MB: ${small.log})`);
console.log(`Its tasks: ${await measure(listTasks)} (${small.tasks})`);
console.log(`Its team and log, opened as the window does: ${await measure(open)} (${small.open})`);
console.log(`Its token counts, the first time: ${await measure(show)} (${small.show})`);
console.log(`The same from then on: ${await measure(show)}`);
console.log(`Its requests, from then on: ${await measure(listRequests)} (${small.requests})`);

for (let n = 0; n < 500; n++) {
  const dir = join(claude, 'tasks', `session-${n}`);
  mkdirSync(dir);
  writeFileSync(join(dir, '.lock'), '');
  writeFileSync(join(dir, '.highwatermark'), '3');
}
console.log(
  `The list of teams beside 500 leftovers: ${await measure(start)} (beside none: ${small.start})`,
);
for (let n = 0; n < 500; n++) {
  const task = { id: '4', subject: 'Left behind', status: 'pending' };
  writeFileSync(join(claude, 'tasks', `session-${n}`, '4.json'), JSON.stringify(task));
}
console.log(`The same with a task in each, so that all are listed: ${await measure(start)}`);
rmSync(root, { recursive: true, force: true });
