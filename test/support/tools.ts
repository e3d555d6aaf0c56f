import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { grantTrust, readProject } from '../../src/main/project/settings';
import { grantsInEffect } from '../../src/main/project/in-effect';
import { openWorkshop } from '../../src/main/exec/workshop';
import { Home } from '../../src/main/store/home';
import { settingsSchema } from '../../src/shared/settings';
import { isolatedEnv } from './env';
import { makeRepo, repoAt } from './repo';
import { scratch } from './scratch';

export const TASK_BRANCH = 'kumiki/shop/task-1';

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
}

/** A checkout with `files` committed, and the user's folders. Objects are written as JSON. */
export function makeProject(files = {}) {
  const root = scratch();
  const env = isolatedEnv(root);
  const path = join(root, 'my shop');
  writeFiles(path, files);
  const repo = makeRepo(path);
  const home = new Home(env.KUMIKI_HOME);
  const where = { home, claudeHome: env.CLAUDE_CONFIG_DIR, repo: path };
  const read = () => readProject(where);
  const trust = async () => grantTrust(home, path, (await read()).trust.digest);
  return { root, env, repo, home, where, read, trust };
}

/** A trusted project's workshop, and alice at her bench with task 1 checked out. */
export async function makeWorkshop({
  files = {},
  project = makeProject(files),
  settings = {},
  env = {},
  mode = 'bypassPermissions',
  bench: benchOptions = {},
  askDomain = async () => false,
}: Record<string, never> | Record<string, unknown> = {}) {
  const { repo, home, where } = project;
  const cwd = join(home.worktreesDir('shop'), 'alice');
  repo.git('branch', 'kumiki/shop/main');
  repo.git('worktree', 'add', '-q', '-b', TASK_BRANCH, cwd);
  await project.trust();

  const problems = [];
  /** The team's own. A test may add to them at any time. */
  const grants = {};
  const options = {
    ...where,
    env: { ...project.env, ...env },
    team: 'shop',
    stateDir: home.team('shop').dir,
    project: await project.read(),
    settings: settingsSchema.parse({ sandbox: false, ...settings }),
    grants: () => grantsInEffect({ ...options, remembered: { repo: repo.path } }, { grants }),
    onProblem: (text) => problems.push(text),
    askDomain,
  };
  const workshop = await openWorkshop(options);
  onTestFinished(() => workshop.close());

  const access = { mode, allow: [], branch: TASK_BRANCH };
  const seat = (more = {}) =>
    atBench(
      workshop.bench({
        name: 'alice',
        cwd,
        env: { KUMIKI_AGENT: 'alice' },
        readOnly: false,
        access: () => access,
        ...more,
      }),
    );
  const worktree = repoAt(cwd);
  return {
    ...project,
    options,
    workshop,
    problems,
    grants,
    access,
    worktree,
    seat,
    ...seat(benchOptions),
  };
}

function atBench(bench) {
  const callOf = (name, input) => ({ id: 'call', key: 'call', name, input });
  const use = (name, input, more = {}) =>
    bench.tools
      .find(({ definition }) => definition.name === name)
      .run({
        ...callOf(name, input),
        signal: new AbortController().signal,
        onOutput() {},
        ...more,
      });
  const judge = (name, input) => bench.judge(callOf(name, input));
  return {
    bench,
    use,
    judge,
    bash: (command, more) => use('bash', { command }, more),
    verdict: async (command) => (await judge('bash', { command })).verdict,
  };
}

/** The commands that do not get the verdict `expected`. */
export async function exceptions(verdict, expected, commands) {
  const verdicts = await Promise.all(commands.map(verdict));
  return commands.filter((_, at) => verdicts[at] !== expected);
}
