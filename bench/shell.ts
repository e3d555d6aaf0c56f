// What judging a command, and running it in the sandbox, add to a bare bash.
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readProject } from '../src/main/project/settings';
import { actionOf } from '../src/main/engines/tools/tool';
import { judgeFor } from '../src/main/permissions/member-judge';
import { openToolset } from '../src/main/engines/tools/toolset';
import { openTeamSandbox } from '../src/main/exec/team-sandbox';
import { mergeGrants } from '../src/shared/project/sandbox';
import { Home } from '../src/main/store/home';
import { isolatedEnv } from '../test/support/env';
import { makeRepo } from '../test/support/repo';
import { benchFolder, median, timed } from './support/measure';

const RUNS = 50;
const COMMAND = 'git status --short && ls | wc -l';
const BRANCH = 'kumiki/bench/task-1';

const root = benchFolder();
const env = isolatedEnv(root);
const repo = makeRepo(join(root, 'repo'), undefined, env);
const home = new Home(env.KUMIKI_HOME);
const cwd = join(home.worktreesDir('bench'), 'alice');
repo.git('worktree', 'add', '-q', '-b', BRANCH, cwd);

async function report(label, runs, work) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await timed(work));
  console.log(`${label.padEnd(44)} ${median(times).toFixed(1)} ms`);
}

const where = { home, claudeHome: env.CLAUDE_CONFIG_DIR, repo: repo.path };
const access = { mode: 'acceptEdits', allow: [], branch: BRANCH };
const project = await readProject(where);
let sandbox;
let toolset;
await report('Opening a team’s sandbox and tools', 1, async () => {
  const options = {
    ...where,
    env,
    team: 'bench',
    stateDir: join(root, 'state'),
    project,
    settings: await home.readSettings(),
    grants: () => mergeGrants(),
    onProblem: console.error,
    mode: () => access.mode,
    askDomain: async () => false,
  };
  sandbox = await openTeamSandbox(options);
  toolset = await openToolset({
    ...options,
    sandbox,
    trial: { commit: 'HEAD', mode: access.mode },
  });
});
if (!sandbox.status.available) console.log(sandbox.status.reason);

const runner = sandbox.runner({ name: 'alice', cwd, access: () => access });
const [bash] = toolset.forMember(runner).tools;
const judge = judgeFor(
  runner,
  {},
  { project, mask: sandbox.mask, outsideRules: () => [], readable: [] },
);
const call = { id: '1', key: '1', name: 'bash', input: { command: COMMAND } };
const run = async () => {
  await judge(actionOf(bash, call.input));
  await bash.run({ ...call, signal: new AbortController().signal, onOutput() {} });
};

await report('A teammate’s first command in the sandbox', 1, run);
await report('Each later one (median)', RUNS, run);
access.mode = 'bypassPermissions';
await report('With no sandbox (median)', RUNS, run);
await report('Baseline: bash -c (median)', RUNS, () =>
  promisify(execFile)('bash', ['-c', COMMAND], { cwd, env }),
);

await toolset.close();
await sandbox.close();
rmSync(root, { recursive: true, force: true });
