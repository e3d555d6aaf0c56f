// How many model calls a team makes beside those of its work, in the built product.
import { execa } from 'execa';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isolatedEnv } from '../test/support/env';
import {
  call,
  cast,
  complete,
  createTask,
  on,
  spawn,
  startScriptedServer,
  story,
  write,
} from '../test/support/model';
import { makeRepo } from '../test/support/repo';
import { benchFolder, CLI } from './support/measure';
import { names, report } from './team/rig';

const TASKS = Number(process.env.BENCH_SIZE ?? 30);
const TEAMMATES = names(3);
const WORK = [
  call('read', { file_path: 'README.md' }),
  ({ task }) => write(`task-${task.id}`, task.id),
  complete('Written.'),
];
const subjects = Array.from({ length: TASKS }, (_, index) => `Part ${index + 1}`);
const PLAN = [
  [...subjects.map((one) => createTask(one)), ...TEAMMATES.map((one) => spawn(one))],
  'Planned.',
];

/** Runs these commands under default settings, and counts the requests. */
async function callsOf(commands) {
  const root = benchFolder();
  const server = await startScriptedServer({
    script: cast({
      'team-lead': story(on('prompt', ...PLAN)),
      '*': story(on('task_assignment', ...WORK)),
    }),
  });
  const env = isolatedEnv(root, server.url);
  const cwd = makeRepo(join(root, 'repo'), undefined, env).path;
  try {
    for (const { args, input } of commands) {
      await execa(process.execPath, [CLI, ...args], { cwd, env, extendEnv: false, input });
    }
    const lead = server.requests.filter(({ member }) => member === 'team-lead').length;
    return { lead, all: server.requests.length };
  } finally {
    await server.close();
    rmSync(root, { recursive: true, force: true });
  }
}

const T = ['--team', 'bench'];
const led = await callsOf([{ args: ['run', 'Build it', ...T] }]);
const drawn = await callsOf([
  { args: ['team', 'create', 'bench', '--no-lead'] },
  { args: ['task', 'import', '-', ...T], input: subjects.map((one) => `- [ ] ${one}\n`).join('') },
  ...TEAMMATES.map((name) => ({ args: ['member', 'add', name, '--prompt', 'Build.', ...T] })),
  { args: ['resume', ...T] },
]);

const work = `the work itself, ${WORK.length}`;
const each = (calls) => (calls / TASKS).toFixed(2);
report(
  `Model calls a task, with ${TEAMMATES.length} new teammates`,
  each(led.all - led.lead),
  '3',
  work,
);
report(`The lead's calls after planning ${TASKS} tasks`, led.lead - PLAN.length, '1');
report('Model calls a task in a team with no lead, all counted', each(drawn.all), '3', work);
