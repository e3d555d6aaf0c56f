import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { KumikiError, messageOf } from '../../../shared/errors';
import { withoutInherited } from '../../lib/descriptors';
import type { Environment } from '../environment/environment';
import { type Ledger, signal } from './ledger';

const GRACE_MS = 2000;

/**
 * The group's leader. It starts the script only once it is in the ledger, and outlives it, so that
 * the group can always be told by its leader. The `cat`s turn Node's sockets into pipes, without
 * which `> /dev/stderr` fails, and they outlast SIGTERM to hand over the last output.
 */
const LEADER = `
read -r _ || exit 1
exec < <(exec cat <&0)
trap '' TERM
exec > >(exec cat) 2> >(exec cat >&2)
trap : TERM
"$BASH" --norc -c "$1" bash
code=$?
kill -TERM 0
exit $code`;

export interface GroupOptions {
  script: string;
  cwd: string;
  env: Environment;
  ledger: Ledger;
  onOutput: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface Group {
  stdin: Writable;
  /** The script's exit code, once all of the group has ended and its output is in. */
  ended: Promise<number | null>;
  /** Asks first, then kills. */
  end: () => void;
}

/** Runs a bash script in a process group of its own, of which nothing outlives the script. */
export async function startGroup(options: GroupOptions): Promise<Group> {
  const { script, cwd, env, ledger, onOutput } = options;
  const leader = withoutInherited(['bash', '--norc', '-c', LEADER, 'bash', script]);
  const child = spawn(...leader, { cwd, env, detached: true });
  const { pid } = child;
  if (pid === undefined) {
    const [cause] = (await once(child, 'error')) as unknown[];
    const message = `bash could not start in ${cwd} (${messageOf(cause)}): check that both exist.`;
    throw new KumikiError('not_found', message, { cause });
  }

  // A script need not read its input.
  child.stdin.on('error', () => undefined);
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => onOutput(text, stream));
  }

  let isOver = false;
  let killer: NodeJS.Timeout | undefined;
  const killSoon = (): void => {
    killer ??= setTimeout(() => signal(-pid, 'SIGKILL'), GRACE_MS);
  };
  child.once('exit', killSoon);
  const closed = new Promise<number | null>((resolve) => {
    child.once('close', (code) => {
      isOver = true;
      clearTimeout(killer);
      signal(-pid, 'SIGKILL');
      resolve(code);
    });
  });

  const forget = await ledger.record(pid).catch((error: unknown) => {
    child.stdin.end();
    throw error;
  });
  child.stdin.write('\n');
  return {
    stdin: child.stdin,
    // An entry that stays is harmless: it names a process that has ended.
    ended: closed.finally(() => forget().catch(() => undefined)),
    end() {
      if (isOver) return;
      signal(-pid, 'SIGTERM');
      killSoon();
    },
  };
}
