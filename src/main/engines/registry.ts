/** Finds the programs of outside engines, and starts every engine. */
import { delimiter, isAbsolute } from 'node:path';
import which from 'which';
import {
  BUILTIN,
  type FoundEngine,
  type OutsideEngine,
  outsideEngines,
  requireOutsideEngine,
} from '../../shared/agent/engines';
import { KumikiError } from '../../shared/errors';
import type { Settings } from '../../shared/project/settings';
import type { Toolset } from './tools/toolset';
import type { Credentials } from './builtin/types';
import type { Engine, EngineSource, EngineTeam } from './engine';

/** Starts an outside engine. The program's `command` is an absolute path. */
type Driver = (
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
) => Promise<Engine> | Engine;

/** Each is loaded on first use. */
const DRIVERS: Record<OutsideEngine['protocol'], () => Promise<Driver>> = {
  acp: async () => (await import('./acp/acp-engine')).startAcpEngine,
  'claude-code': async () =>
    (await import('./claude-code/claude-code-engine')).startClaudeCodeEngine,
};

/**
 * Its absolute path, if it is installed. `KUMIKI_ENGINE_PATH` takes the place of the PATH. A relative
 * folder is passed over, since it could be a repository's.
 */
async function findProgram(
  { command }: OutsideEngine,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const folders = (env.KUMIKI_ENGINE_PATH ?? env.PATH ?? '').split(delimiter).filter(isAbsolute);
  if (!isAbsolute(command) && folders.length === 0) return undefined;
  const found = await which(command, { path: folders.join(delimiter), nothrow: true });
  return found && isAbsolute(found) ? found : undefined;
}

/** No program is run for this, so it cannot tell whether one is signed in. */
export function listEngines(
  settings: Pick<Settings, 'engines'>,
  env: NodeJS.ProcessEnv,
): Promise<FoundEngine[]> {
  return Promise.all(
    outsideEngines(settings.engines).map(async (engine) => {
      const { name, title, command, reportsCost, install, signIn } = engine;
      const path = await findProgram(engine, env);
      return { name, title, command, path, reportsCost, install, signIn };
    }),
  );
}

export async function requireProgram(
  engine: OutsideEngine,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const path = await findProgram(engine, env);
  if (path) return path;
  const { title, command, install } = engine;
  throw new KumikiError('not_found', {
    problem: `${title} is not installed (there is no program ${command})`,
    fix: install
      ? `install it with \`${install}\`, or choose another engine`
      : `correct its "command" in Kumiki's settings.json`,
  });
}

/** All engines of a team share one toolset, so that the project's MCP servers start once. */
export function engineSource(
  team: EngineTeam,
  credentials: () => Promise<Credentials>,
): EngineSource {
  let opened: Promise<Toolset> | undefined;
  const toolset = (): Promise<Toolset> =>
    (opened ??= import('./tools/toolset').then(({ openToolset }) => openToolset(team)));

  return {
    async start(name) {
      if (name === BUILTIN) {
        const { startBuiltinEngine } = await import('./builtin/builtin-engine');
        return startBuiltinEngine(team, await toolset(), credentials);
      }
      const engine = requireOutsideEngine(name, (await team.home.readSettings()).engines);
      const command = await requireProgram(engine, team.env);
      const start = await DRIVERS[engine.protocol]();
      return start(team, { ...engine, command }, await toolset());
    },
    close: async () => (await opened)?.close(),
  };
}
