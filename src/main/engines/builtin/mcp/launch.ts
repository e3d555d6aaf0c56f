import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../../../lib/quote';
import { runsOutside } from '../../../permissions/outside';
import { commandIn } from '../../../project/folder';
import type { Environment } from '../../../exec/environment/environment';
import { type Group, type GroupOptions, startGroup } from '../../../exec/shell/group';

export interface Program {
  words: string[];
  env: Environment;
}

interface Pipes {
  onStart: (group: Group) => void;
  onOutput: GroupOptions['onOutput'];
}

/** Resolves once the program has ended. */
export type Launch = (program: Program, pipes: Pipes) => Promise<unknown>;

/** Where a stdio server runs. */
export interface Site {
  /** Changes when a server that was started here before must be started anew. */
  key: string;
  /** What `${CLAUDE_PROJECT_DIR}` stands for. */
  projectDir: string;
  launch: Launch;
}

type Place = Pick<GroupOptions, 'cwd' | 'env' | 'ledger'>;

interface Terms {
  folder: string;
  /** Absent where the member's commands have no sandbox. */
  inBox?: (
    script: string,
    start: (script: string) => Promise<unknown>,
    shown: string,
  ) => Promise<unknown>;
  /** Bash that points the user's variables at the worktree. */
  toWorktree: string;
  /** The rules of `sandbox.outside`. */
  outside: string[];
}

/** A member can edit a project's server, or what it loads, so the server gets the member's sandbox. */
export async function worktreeSite(
  place: Place,
  { folder, inBox, toWorktree, outside }: Terms,
): Promise<Site> {
  const { ino, birthtimeMs } = await stat(place.cwd);
  const projectDir = join(place.cwd, folder);
  return {
    key: JSON.stringify([ino, birthtimeMs, inBox !== undefined, outside]),
    projectDir,
    launch: ({ words, env }, pipes) => {
      const program = { words, env: { CLAUDE_PROJECT_DIR: projectDir, ...env } };
      const line = words
        .map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : quote(word)))
        .join(' ');
      const script = commandIn(folder, scriptOf(program));
      const start = starter(place, program, pipes);
      if (!inBox) return start(toWorktree + script);
      if (runsOutside(line, outside)) return start(script);
      // Its arguments may hold a token.
      return inBox(toWorktree + script, start, `${words[0] ?? ''} (an MCP server)`);
    },
  };
}

/** For a server of the user's that is for every project. No agent can write to `place.cwd`. */
export function sharedSite(place: Place): Site {
  return {
    key: 'shared',
    projectDir: place.cwd,
    launch: (program, pipes) =>
      starter(
        { ...place, env: { ...place.env, CLAUDE_PROJECT_DIR: place.cwd } },
        program,
        pipes,
      )(scriptOf(program)),
  };
}

/**
 * Its variables travel under other names. As they are, a `PATH` would also steer the programs that
 * start the sandbox; in the script, a token would show in the list of processes.
 */
const carrier = (index: number): string => `KUMIKI_MCP_${index}`;

function scriptOf({ words, env }: Program): string {
  const exports = Object.keys(env).map(
    (name, at) => `export ${quote(name)}="$${carrier(at)}"; unset ${carrier(at)}`,
  );
  return [...exports, `exec -- ${words.map(quote).join(' ')}`].join('; ');
}

function starter(
  place: Place,
  program: Program,
  { onStart, onOutput }: Pipes,
): (script: string) => Promise<unknown> {
  const carried = Object.values(program.env).map((value, at) => [carrier(at), value] as const);
  const env = { ...place.env, ...Object.fromEntries(carried) };
  return async (script) => {
    const group = await startGroup({ ...place, env, script, onOutput });
    onStart(group);
    return group.ended;
  };
}
