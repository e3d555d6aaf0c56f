import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { KumikiError, messageOf } from '../../../shared/errors';
import type { Environment } from '../../exec/environment/environment';
import { type Ledger, signal } from '../../exec/shell/ledger';
import { withoutInherited } from '../../lib/descriptors';
import { absoluteSearchPaths } from '../../lib/environment';

const GRACE_SECONDS = 2;
const KEPT_OF_STDERR = 400;

/**
 * Becomes the program, beside a watcher on a pipe that only Kumiki holds. When that closes, also by
 * `kill -9`, the watcher ends the group: an agent whose input closes would finish its turn first.
 */
const LAUNCHER = `
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep ${GRACE_SECONDS}; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;

/** What would aim it at another repository, or make it take itself for part of what started Kumiki. */
const WITHHELD =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|(OLD)?PWD|ELECTRON_RUN_AS_NODE|KUMIKI_.*|CLAUDECODE|CLAUDE_(PROJECT_DIR|CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|TASK_LIST_ID)))$/;

/**
 * The user's own, with whatever signs the program in. It has none of the repository's variables,
 * which could send that elsewhere.
 */
export function programEnvironment(env: NodeJS.ProcessEnv): Environment {
  const kept: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !WITHHELD.test(name)) kept[name] = value;
  }
  // The tool server is on loopback, and a proxy must not see its token.
  const direct = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return { ...kept, ...absoluteSearchPaths(env), NO_PROXY: direct, no_proxy: direct };
}

export interface Program {
  stdin: Writable;
  stdout: Readable;
  /** Resolves, once nothing of it is left, to a sentence on how it ended. */
  ended: Promise<string>;
  /** Asks first, then kills. */
  end: () => Promise<void>;
}

interface ProgramOptions {
  /** What the user calls it. */
  title: string;
  /** An absolute path. */
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
  ledger: Ledger;
}

/** Starts an agent in a process group of its own, of which nothing outlives it or Kumiki. */
export async function startProgram(options: ProgramOptions): Promise<Program> {
  const { title, command, args, cwd, env, ledger } = options;
  const launcher = withoutInherited(['/bin/sh', '-c', LAUNCHER, 'sh', command, ...args], 3);
  const child = spawn(...launcher, {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) {
    const [cause] = (await once(child, 'error')) as unknown[];
    throw new KumikiError('not_found', `${title} could not start in ${cwd}: ${messageOf(cause)}`);
  }

  let lastWords = '';
  stderr.setEncoding('utf8').on('data', (text: string) => {
    lastWords = (lastWords + text).slice(-KEPT_OF_STDERR);
  });
  // It may end with input unread.
  stdin.on('error', () => undefined);
  child.once('exit', () => {
    signal(-pid, 'SIGKILL');
    // What it started in another group may hold its pipes open.
    setTimeout(() => child.stdio.map((pipe) => pipe?.destroy()), GRACE_SECONDS * 1000).unref();
  });
  const recorded = ledger.record(pid).catch(() => undefined);
  const ended = once(child, 'close').then(async ([code, by]) => {
    await (await recorded)?.().catch(() => undefined);
    const how = code === null ? `was ended by ${String(by)}` : `ended with exit code ${code}`;
    const said = lastWords.replace(/\s+/g, ' ').trim();
    return `${title} ${how}${said ? `: ${said}` : '.'}`;
  });
  return {
    stdin,
    stdout,
    ended,
    async end() {
      // Its input stays open: Claude Code takes a hook that can get no answer as leave to go on.
      child.stdio[3]?.destroy();
      await ended;
    },
  };
}
