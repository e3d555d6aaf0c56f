import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Host } from '../../../shared/hosts/hosts';
import { withoutInherited } from '../../lib/descriptors';
import { quote } from '../../lib/quote';

/** Where `installOn` puts Kumiki, for the host's shell. */
export const INSTALLED_IN = '"$HOME"/.kumiki/server';
const MOST_ERROR_CHARACTERS = 4000;

/** How a command on a host ended. */
export interface Ending {
  code: number | null;
  /** The end of its standard error. */
  errors: string;
}

export interface HostProcess {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<Ending>;
  /** Ends the command here, with all that it has started, such as a jump host's ssh. */
  kill: () => void;
}

/**
 * Runs `words` on the host. ssh hands them to a shell and `docker exec` does not, so each must be a
 * plain word. It has no terminal, so it can neither wait at a prompt nor get the user's Ctrl-C.
 */
export function spawnOnHost(host: Host, words: string[], env: NodeJS.ProcessEnv): HostProcess {
  const via = host.via ?? `ssh -T -o BatchMode=yes -- ${quote(host.name)}`;
  const child = spawn(...withoutInherited(['/bin/sh', '-c', `${via} "$@"`, 'sh', ...words]), {
    env: { ...withoutKeys(env), SSH_ASKPASS_REQUIRE: 'never' },
    detached: true,
  });
  let errors = '';
  const note = (text: string): void =>
    void (errors = (errors + text).slice(-MOST_ERROR_CHARACTERS));
  child.stderr.setEncoding('utf8').on('data', note);
  child.stdin.on('error', () => undefined);
  child.on('error', (error) => note(error.message));

  let hasEnded = false;
  const ended = new Promise<Ending>((resolve) => {
    child.on('close', (code) => {
      hasEnded = true;
      resolve({ code, errors });
    });
  });
  function kill(): void {
    try {
      if (!hasEnded && child.pid !== undefined) process.kill(-child.pid);
    } catch {
      // It has just ended.
    }
    // A master connection that ssh has left behind may hold these open.
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  }
  return { child, ended, kill };
}

/** Runs the host's Kumiki. Write to it only once it has spoken: a shell may still be reading. */
export function spawnKumiki(host: Host, args: string[], env: NodeJS.ProcessEnv): HostProcess {
  if (!host.installed) return spawnOnHost(host, ['kumiki', ...args], env);
  const shell = spawnOnHost(host, ['sh'], env);
  shell.child.stdin.write(`exec ${INSTALLED_IN}/kumiki ${args.join(' ')}\n`);
  return shell;
}

/** ssh's `SendEnv`, or a command that stays on this machine, would pass them on. */
function withoutKeys(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isKey = /^(ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|GEMINI|GOOGLE)_\w*(KEY|TOKEN|HEADERS)$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isKey.test(name)));
}
