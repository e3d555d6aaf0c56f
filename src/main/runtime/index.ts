import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { homeRoot } from '../lib/home-root';
import type { UserEnvironment } from '../repo/user-environment';
import { Home } from '../store/home';
import type { KeepAwake } from '../team/run/keep-awake';
import type { Runner } from '../team/run/runner';
import type { Directory } from '../views/directory';
import { Account } from './account';
import { Caller } from './caller';
import { appContract } from '../../shared/contract/app';
import { mergeContract } from '../../shared/contract/git/merge';
import { notesContract } from '../../shared/contract/notes';
import { rememberContract } from '../../shared/contract/repos';
import { memberContract, messageContract, runContract } from '../../shared/contract/runs';
import { reviewContract } from '../../shared/contract/git/review';
import { runtimeContract } from '../../shared/contract/runtime';
import { serverContract } from '../../shared/contract/servers';
import { takeBackContract } from '../../shared/contract/take-back';
import { taskContract } from '../../shared/contract/tasks';
import { teamContract } from '../../shared/contract/teams';
import { transferContract } from '../../shared/contract/git/transfer';
import { worktreeContract } from '../../shared/contract/git/worktrees';
import { lazyHandlers, once, type OnClose } from './lazy';
import { Runs } from './runs';
import { attachmentContract } from '../../shared/contract/attachments';
import { pullRequestContract } from '../../shared/contract/git/pull-request';
import type { Follower } from '../repo/pull-request/follower';

export interface RuntimeOptions {
  /** How a second runner is told who holds a team, such as "the Kumiki window". */
  label: string;
  env: NodeJS.ProcessEnv;
  /** A new message or task continues a team whose run has ended. */
  wakeTeams?: boolean;
  /** Called while a team works. */
  keepAwake?: KeepAwake;
  /** A client has entered a key. */
  onKey?: () => void;
}

interface Runtime {
  connect: (client?: { isAgent: boolean }) => Caller;
  /** Ends its runs, so that they can be resumed, and every connection. */
  close: () => Promise<void>;
}

/** Opens the home that `env` names. Each part is loaded when a command first needs it. */
export function openRuntime(options: RuntimeOptions): Runtime {
  const { label, env, wakeTeams = false, keepAwake, onKey } = options;
  const home = new Home(homeRoot(env));
  const user: UserEnvironment = {
    home,
    env,
    // The window learns the shell's environment only after it has opened.
    get claudeHome() {
      return resolve(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'));
    },
  };
  const callers = new Set<Caller>();
  const closers: Parameters<OnClose>[0][] = [];
  const onClose: OnClose = (close) => closers.push(close);

  const account = new Account(home, env);
  const runs = new Runs(async (): Promise<Runner> => {
    const { createRunner } = await import('./host');
    return createRunner({ ...user, label, keepAwake }, account, onClose);
  }, wakeTeams);
  const teams = once(async (): Promise<Directory> => {
    const { Directory } = await import('../views/directory');
    const directory = new Directory(home, user.claudeHome, (store, cause) =>
      runs.wake(store, cause),
    );
    onClose(() => directory.claudeCode.close());
    return directory;
  });
  const follower = once(async (): Promise<Follower> => {
    const { Follower } = await import('../repo/pull-request/follower');
    const made = new Follower(user);
    onClose(() => made.close());
    return made;
  });

  const groups = [
    lazyHandlers(attachmentContract, async () =>
      (await import('./handlers/attachments')).attachmentHandlers(home, await teams()),
    ),
    lazyHandlers(pullRequestContract, async () =>
      (await import('./handlers/pull-request')).pullRequestHandlers(
        await teams(),
        await follower(),
      ),
    ),
    lazyHandlers(runtimeContract, () =>
      Promise.resolve({
        'runtime.running': () => Promise.resolve(runs.teamNames),
        'runtime.setKey': ({ key }) => {
          account.enteredKey = key;
          if (key) {
            runs.retryAccount();
            onKey?.();
          }
          return Promise.resolve();
        },
      }),
    ),
    lazyHandlers(appContract, async () =>
      (await import('./handlers/app')).appHandlers(user, account, runs, onClose),
    ),
    lazyHandlers(rememberContract, async () =>
      (await import('./handlers/remembered')).rememberHandlers(user),
    ),
    lazyHandlers(worktreeContract, async () =>
      (await import('./handlers/worktrees')).worktreeHandlers(user, teams, label),
    ),
    lazyHandlers(mergeContract, async () => (await import('./handlers/merge')).mergeHandlers(user)),
    lazyHandlers(reviewContract, async () =>
      (await import('./handlers/review')).reviewHandlers(home, await teams()),
    ),
    lazyHandlers(serverContract, async () =>
      (await import('./handlers/servers')).serverHandlers(user, await teams(), onClose),
    ),
    lazyHandlers(transferContract, async () =>
      (await import('./handlers/transfer')).transferHandlers(await teams()),
    ),
    lazyHandlers(teamContract, async () =>
      (await import('./handlers/teams')).teamHandlers(user, await teams()),
    ),
    lazyHandlers(taskContract, async () =>
      (await import('./handlers/tasks')).taskHandlers(await teams()),
    ),
    lazyHandlers(takeBackContract, async () =>
      (await import('./handlers/take-back')).takeBackHandlers(await teams(), runs),
    ),
    lazyHandlers(runContract, async () =>
      (await import('./handlers/runs')).runHandlers(
        user,
        account,
        await teams(),
        runs,
        label,
        follower,
      ),
    ),
    lazyHandlers(memberContract, async () =>
      (await import('./handlers/members')).memberHandlers(user, await teams(), runs),
    ),
    lazyHandlers(notesContract, async () =>
      (await import('./handlers/notes')).notesHandlers(home, await teams()),
    ),
    lazyHandlers(messageContract, async () =>
      (await import('./handlers/messages')).messageHandlers(await teams(), runs),
    ),
  ];
  const dispatch = async (name: string, input: unknown, caller: Caller): Promise<unknown> => {
    const handlers = await groups.find(({ commands }) => name in commands)?.load();
    return handlers?.[name]?.(input as never, caller);
  };

  return {
    connect({ isAgent } = { isAgent: false }) {
      const caller: Caller = new Caller(isAgent, dispatch, () => callers.delete(caller));
      callers.add(caller);
      return caller;
    },
    async close() {
      await Promise.all([runs.close(), ...[...callers].map((caller) => caller.close())]);
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}
