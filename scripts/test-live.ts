// Runs one small team against the real API: npm run test:live [-- MODEL]
import { execa } from 'execa';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { credentialsFrom, requireKey } from '../src/main/engines/builtin/model/credentials';
import { hasPrice } from '../src/main/engines/builtin/model/prices';
import { hostRuntime } from '../src/main/client/in-process';
import { messageOf } from '../src/shared/errors';
import { isolatedEnv } from '../test/support/env';
import { makeRepo } from '../test/support/repo';

const team = 'live';
const model = process.argv[2] ?? 'claude-sonnet-5-5';
const BUDGET = 2;
const MINUTES = 15;

const GOAL = `Build three ES modules, each with a test for node:test, as three tasks for two teammates.
add.js exports add(a, b). double.js exports double(n). These two can be built at the same time.
total.js exports total(numbers), twice their sum, and imports both of the others.`;

const PROOF = `import { total } from './total.js'; process.exit(total([1, 2, 3]) === 12 ? 0 : 1);`;

async function runTeam(api, repo) {
  let giveUp;
  const gaveUp = new Promise((_resolve, reject) => (giveUp = reject));
  setTimeout(() => giveUp(new Error(`No end after ${MINUTES} minutes.`)), MINUTES * 60_000).unref();

  // Nobody is here to answer. Refusing the budget or the account ends the run.
  const refused = new Set();
  const refuseAll = ({ requests }) => {
    for (const { id, status, target } of requests) {
      if (status !== 'pending' || target !== 'user' || refused.has(id)) continue;
      refused.add(id);
      const feedback = 'Nobody is here: manage without it. The check runs the tests for you.';
      api.call('request.answer', { team, id, approve: false, feedback }).catch(giveUp);
    }
  };
  api.on((event) => {
    if (event.type === 'team') refuseAll(event.view);
    if (event.type !== 'activity') return;
    for (const { type, taskId, by, text } of event.events) {
      if (type === 'task') console.log(`#${taskId} ${by}: ${text}`);
    }
  });

  const options = { model, budget: BUDGET, teammates: 2, check: 'node --test' };
  await api.call('team.run', { name: team, repo: repo.path, goal: GOAL, options });
  refuseAll((await api.call('team.watch', { team })).view);
  return Promise.race([api.call('team.wait', { team }), gaveUp]);
}

async function verify(api, repo, result) {
  const { usage } = await api.call('team.show', { team });
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  const cached = Math.round((100 * usage.cacheRead) / input);
  console.log(`\n${result.summary}\n`);
  console.log(
    `${input} tokens in (${cached}% cached), ${usage.output} out, $${usage.cost?.toFixed(2)}`,
  );

  if (result.status !== 'finished') throw new Error(`The run ${result.status}: ${result.reason}`);
  if (result.tasks.length === 0) throw new Error('The lead made no task.');
  repo.git('checkout', '-q', '--detach', result.branch);
  // A model wrote this code, so it gets no key.
  const where = { cwd: repo.path, env: {}, extendEnv: false, timeout: 30_000 };
  await execa(process.execPath, ['--input-type=module', '--eval', PROOF], where);
}

let root;
try {
  requireKey(credentialsFrom(process.env, {}));
  if (!hasPrice(model, {})) throw new Error(`${model} has no known price to keep the budget by.`);
  root = await realpath(await mkdtemp(join(tmpdir(), 'kumiki-live-')));
  const own = { KUMIKI_HOME: join(root, 'kumiki'), CLAUDE_CONFIG_DIR: join(root, 'claude') };
  const files = { 'package.json': '{ "type": "module" }\n' };
  const repo = makeRepo(join(root, 'sums'), files, isolatedEnv(root));
  const api = hostRuntime({ label: 'the live test', env: { ...process.env, ...own } })();
  console.log(`Running a team on ${model}, with a budget of $${BUDGET}.`);
  try {
    await verify(api, repo, await runTeam(api, repo));
  } finally {
    await api.close();
  }
  await rm(root, { recursive: true });
  console.log('Passed: the tasks landed, and their code works.');
} catch (error) {
  console.error(`Failed: ${messageOf(error)}`);
  if (root) console.error(`The repository and the logs are in ${root}.`);
  process.exitCode = 1;
}
