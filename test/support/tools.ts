import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { readProject } from '../../src/main/project/settings';
import { grantTrust } from '../../src/main/project/trust';
import { grantsInEffect } from '../../src/main/project/in-effect';
import { actionOf, findTool } from '../../src/main/engines/tools/tool';
import { fileTools } from '../../src/main/engines/tools/files';
import { judgeFor } from '../../src/main/permissions/member-judge';
import { openToolset } from '../../src/main/engines/tools/toolset';
import { openTeamSandbox } from '../../src/main/exec/team-sandbox';
import { Home } from '../../src/main/store/home';
import { settingsSchema } from '../../src/shared/project/settings';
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

/** A trusted project's sandbox, and alice's runner and tools with task 1 checked out. */
export async function makeTools({
  files = {},
  project = makeProject(files),
  settings = {},
  env = {},
  mode = 'bypassPermissions',
  member = {},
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
  const access = { mode, allow: [], branch: TASK_BRANCH };
  const options = {
    ...where,
    env: { ...project.env, ...env },
    team: 'shop',
    stateDir: home.team('shop').dir,
    project: await project.read(),
    settings: settingsSchema.parse({ sandbox: false, ...settings }),
    grants: () => grantsInEffect({ ...options, remembered: { repo: repo.path } }, { grants }),
    onProblem: (text) => problems.push(text),
    mode: () => access.mode,
    askDomain,
  };
  const sandbox = await openTeamSandbox(options);
  onTestFinished(() => sandbox.close());
  const trial = { commit: 'HEAD', mode: 'acceptEdits' };
  const toolset = await openToolset({ ...options, sandbox, trial });
  onTestFinished(() => toolset.close());

  const seat = (more = {}) => {
    const runner = sandbox.runner({ name: 'alice', cwd, access: () => access, ...more });
    const role = { ...more, tools: more.only, disallowedTools: more.never };
    const judgeAction = judgeFor(runner, role, {
      project: options.project,
      mask: sandbox.mask,
      outsideRules: () => options.grants().outside,
      readable: toolset.readable,
    });
    return callsTo(runner, toolset, judgeAction);
  };
  const worktree = repoAt(cwd);
  return {
    ...project,
    options,
    sandbox,
    toolset,
    problems,
    grants,
    access,
    worktree,
    seat,
    ...seat(member),
  };
}

function callsTo(runner, toolset, judgeAction) {
  const { tools } = toolset.forMember(runner);
  // A read-only member is not given `write` and `edit`, and the judge must refuse them all the same.
  const known = [...tools, ...fileTools({ readOnly: false })];
  const judgeCall = ({ name, input }, more) =>
    judgeAction(actionOf(findTool(known, name) ?? { definition: { name } }, input), more);
  const callOf = (name, input) => ({ id: 'call', key: 'call', name, input });
  const use = (name, input, more = {}) =>
    tools
      .find(({ definition }) => definition.name === name)
      .run({
        ...callOf(name, input),
        signal: new AbortController().signal,
        onOutput() {},
        ...more,
      });
  const judge = (name, input) => judgeCall(callOf(name, input));
  return {
    runner,
    tools,
    judgeCall,
    readingTools: toolset.forHook(runner),
    /** Runs a command as the check, unless `more` says otherwise. */
    run: (command, more) => runner.run({ kind: 'check', command, timeoutSeconds: 120, ...more }),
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
