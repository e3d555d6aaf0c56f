import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  apiCommands,
  type ApiCommandName,
  type ApiEvent,
  type Handlers,
} from '../../shared/contract';
import { appCommands } from '../../shared/contract/app';
import { mergeCommands } from '../../shared/contract/merge';
import { rememberCommands } from '../../shared/contract/repos';
import { memberCommands, messageCommands, runCommands } from '../../shared/contract/runs';
import { serverCommands } from '../../shared/contract/servers';
import { taskCommands } from '../../shared/contract/tasks';
import { teamCommands } from '../../shared/contract/teams';
import { worktreeCommands } from '../../shared/contract/worktrees';
import type { Command } from '../../shared/contract/define';
import { KumikiError } from '../../shared/errors';
import { credentialsFrom } from '../engines/builtin/model/credentials';
import { Home } from '../store/home';
import { homeRoot } from '../store/root';
import type { Runners } from '../team/run/runners';
import type { ApiContext, ApiOptions, Call } from './context';
import { parseInput } from './input';

export type { ApiOptions } from './context';

export interface Api {
  /** Parses `input` against the contract, whoever sent it. */
  call: Call;
  on: (listener: (event: ApiEvent) => void) => () => void;
  /** The teams that this process runs. */
  running: () => string[];
  /** Teams that the API has refused try again at once. */
  keyChanged: () => void;
  /** Ends its runs, so that they can be resumed, and every watch. */
  dispose: () => Promise<void>;
}

type AnyHandlers = Record<string, (input: never) => Promise<unknown>>;

function group<Commands extends Record<string, Command>>(
  commands: Commands,
  load: (context: ApiContext) => Promise<Handlers<Commands>>,
): { commands: Commands; load: (context: ApiContext) => Promise<AnyHandlers> } {
  return { commands, load };
}

/** Each is loaded on first use, so that a command pays only for what it needs. */
const GROUPS = [
  group(appCommands, async (context) => (await import('./handlers/app')).appHandlers(context)),
  group(worktreeCommands, async (context) =>
    (await import('./handlers/worktrees')).worktreeHandlers(context),
  ),
  group(mergeCommands, async (context) =>
    (await import('./handlers/merge')).mergeHandlers(context),
  ),
  group(rememberCommands, async (context) =>
    (await import('./handlers/remembered')).rememberHandlers(context),
  ),
  group(serverCommands, async (context) =>
    (await import('./handlers/servers')).serverHandlers(context),
  ),
  group(teamCommands, async (context) => (await import('./handlers/teams')).teamHandlers(context)),
  group(taskCommands, async (context) => (await import('./handlers/tasks')).taskHandlers(context)),
  group(runCommands, async (context) => (await import('./handlers/runs')).runHandlers(context)),
  group(memberCommands, async (context) =>
    (await import('./handlers/members')).memberHandlers(context),
  ),
  group(messageCommands, async (context) =>
    (await import('./handlers/messages')).messageHandlers(context),
  ),
];

export function createApi(options: ApiOptions): Api {
  const { env } = options;
  const listeners = new Set<(event: ApiEvent) => void>();
  const disposers: (() => Promise<void> | void)[] = [];
  const loaded = new Map<unknown, Promise<AnyHandlers>>();
  let runners: Runners | undefined;

  const call = async (name: ApiCommandName, input: unknown): Promise<unknown> => {
    const owner = GROUPS.find(({ commands }) => Object.hasOwn(commands, name));
    if (!owner) throw new KumikiError('invalid', `There is no command ${name}.`);
    const parsed = parseInput(apiCommands[name].input, input);
    const handlers = loaded.get(owner) ?? owner.load(context);
    loaded.set(owner, handlers);
    return (await handlers)[name]?.(parsed as never);
  };

  const context: ApiContext = {
    ...options,
    home: new Home(homeRoot(env)),
    // The window learns the shell's environment only after it has opened.
    get claudeHome() {
      return resolve(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'));
    },
    call: call as Call,
    credentials: async () =>
      credentialsFrom(env, await context.home.readSettings(), options.storedKey?.()),
    emit: (event) => {
      for (const listener of listeners) listener(event);
    },
    runners: async () => {
      const { createRunners } = await import('./host');
      return (runners ??= createRunners(context));
    },
    wake: async (team) => {
      if (!options.wakeTeams) return;
      const { wake } = await import('../team/run/wake');
      await wake(await context.runners(), context.home.team(team));
    },
    onDispose: (dispose) => disposers.push(dispose),
  };

  return {
    call: context.call,
    on: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    running: () => runners?.all.map(({ run }) => run.config.name) ?? [],
    keyChanged: () => runners?.all.forEach(({ run }) => run.meter.retryAccount()),
    dispose: async () => {
      await runners?.dispose({ resumes: options.wakeTeams });
      for (const dispose of disposers.splice(0).reverse()) await dispose();
    },
  };
}
