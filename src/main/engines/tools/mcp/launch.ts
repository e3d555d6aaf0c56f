import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { quote, quoteIfNeeded } from '../../../lib/quote';
import type { CommandRunner } from '../../../exec/command-runner';
import { commandIn } from '../../../project/folder';
import type { Environment } from '../../../exec/environment/environment';
import { type Group, type GroupOptions, startGroup } from '../../../exec/shell/group';

export interface ServerCommand {
  words: string[];
  env: Environment;
}

interface Pipes {
  onStart: (group: Group) => void;
  onOutput: GroupOptions['onOutput'];
}

/** Where a stdio server runs. */
export interface Launcher {
  /** Changes when a server that was started here before must be started anew. */
  key: string;
  /** What `${CLAUDE_PROJECT_DIR}` stands for. */
  projectDir: string;
  /** Resolves once the program has ended. */
  launch: (program: ServerCommand, pipes: Pipes) => Promise<unknown>;
}

type Place = Pick<GroupOptions, 'cwd' | 'env' | 'ledger'>;

/** A project's server runs in the member's worktree. `outside` has the rules of `sandbox.outside`. */
export async function worktreeLauncher(
  runner: CommandRunner,
  folder: string,
  outside: string[],
): Promise<Launcher> {
  const { roots, sandboxed } = await runner.state();
  const { ino, birthtimeMs } = await stat(roots.worktree);
  const projectDir = join(roots.worktree, folder);
  return {
    key: JSON.stringify([ino, birthtimeMs, sandboxed, outside]),
    projectDir,
    launch: ({ words, env }, pipes) => {
      const program = { words, env: { CLAUDE_PROJECT_DIR: projectDir, ...env } };
      return runner.runPiped({
        ...pipes,
        script: commandIn(folder, scriptOf(program)),
        env: carried(program),
        line: words.map(quoteIfNeeded).join(' '),
        // Its arguments may hold a token.
        shown: `${words[0] ?? ''} (an MCP server)`,
      });
    },
  };
}

/** For a server of the user's that is for every project. No agent can write to `place.cwd`. */
export function sharedLauncher(place: Place): Launcher {
  return {
    key: 'shared',
    projectDir: place.cwd,
    launch: async (program, { onStart, onOutput }) => {
      const env = { ...place.env, CLAUDE_PROJECT_DIR: place.cwd, ...carried(program) };
      const group = await startGroup({ ...place, env, script: scriptOf(program), onOutput });
      onStart(group);
      return group.ended;
    },
  };
}

/**
 * Its variables travel under other names. As they are, a `PATH` would also steer the programs that
 * start the sandbox; in the script, a token would show in the list of processes.
 */
const carrier = (index: number): string => `KUMIKI_MCP_${index}`;

function scriptOf({ words, env }: ServerCommand): string {
  const exports = Object.keys(env).map(
    (name, at) => `export ${quote(name)}="$${carrier(at)}"; unset ${carrier(at)}`,
  );
  return [...exports, `exec -- ${words.map(quote).join(' ')}`].join('; ');
}

const carried = ({ env }: ServerCommand): Environment =>
  Object.fromEntries(Object.values(env).map((value, at) => [carrier(at), value]));
