import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openConnection } from '../../test/support/connection';
import { Home } from '../../src/main/store/home';
import { isolatedEnv } from '../../test/support/env';
import { call, cast, startScriptedServer, steps } from '../../test/support/model';
import { makeRepo } from '../../test/support/repo';
import { benchFolder, CLI } from '../support/measure';

const PROBE = new URL('probe.mjs', import.meta.url).href;

export const names = (count) => Array.from({ length: count }, (_, index) => `m${index + 1}`);

export async function until(condition) {
  while (!(await condition())) await setTimeout(50);
}

/**
 * Gives `measure` a team in the built `kumiki`, in a process of its own; this one serves the model.
 * The lead only asks a question, which keeps the run alive, so tasks and teammates come from here.
 */
export async function withTeam(teammate, { flags = [], prepare, contextWindow } = {}, measure) {
  const root = benchFolder();
  let requests = 0;
  const scripts = cast({
    'team-lead': steps(call('AskUser', { question: 'Stop?' })),
    '*': teammate,
  });
  const server = await startScriptedServer({
    contextWindow,
    script: () => {
      requests++;
      server.requests.length = 0;
      return scripts;
    },
  });
  const env = isolatedEnv(root, server.url);
  const repo = makeRepo(join(root, 'repo'), undefined, env);
  await prepare?.(repo, { root, env, server });

  const args = [
    'run',
    'Go',
    '--team',
    'bench',
    '--teammates',
    '60',
    // A scripted model costs nothing, and nobody is here to answer.
    '--budget',
    'none',
    ...flags,
  ];
  const execArgv = [
    '--expose-gc',
    '--import',
    PROBE,
    ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
  ];
  const child = fork(CLI, args, {
    cwd: repo.path,
    env,
    execArgv,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  const api = openConnection(env);
  const ask = (name, input = {}) => api.call(name, { team: 'bench', ...input });
  const isIdle = ({ name, state }) => state === 'idle' || name === 'team-lead';
  try {
    await until(() => requests > 0);
    return await measure({
      root,
      env,
      repo,
      ask,
      store: new Home(env.KUMIKI_HOME).team('bench'),
      requests: () => requests,
      probe: async (question) => (child.send(question), (await once(child, 'message'))[0]),
      async hire(list, prompt = 'Get ready.') {
        const before = requests;
        for (const name of list) await ask('member.add', { name, role: 'developer', prompt });
        await until(
          async () =>
            requests >= before + list.length && (await ask('team.show')).members.every(isIdle),
        );
        await until(
          () =>
            repo
              .git('worktree', 'list', '--porcelain')
              .match(/^detached\n(?!locked)|^detached$(?!\nlocked)/gm)?.length >= list.length,
        );
      },
    });
  } finally {
    child.kill('SIGTERM');
    await exited;
    await Promise.all([api.close(), server.close()]);
    rmSync(root, { recursive: true, force: true });
  }
}

export function report(what, figure, target, baseline?) {
  console.log(`${what}: ${figure} (target ${target})${baseline ? `; baseline ${baseline}` : ''}`);
}
