import { delimiter } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Log } from './log';

/** A shell that takes longer may be waiting for input. Its answer still counts if it ever comes. */
const PATIENCE_MS = 10_000;
const PROXY_VARIABLE = /^(https?|no)_proxy$/i;

async function readShellEnv(): Promise<void> {
  const { shellEnv } = await import('shell-env');
  const env = await shellEnv(process.env.SHELL);
  const folders = [env.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  process.env.PATH = [...new Set(folders)].join(delimiter);
  for (const [name, value] of Object.entries(env)) {
    if (PROXY_VARIABLE.test(name)) process.env[name] ??= value;
  }
}

/** Started from an icon, the app has no proxy and a bare PATH, without the user's node or git. */
export async function adoptShellEnv(log: Log): Promise<void> {
  const isFromTerminal = process.env.TERM !== undefined;
  if (isFromTerminal) return;
  // The error is left out, as it may hold all of the shell's environment.
  const reading = readShellEnv().catch(() => log.error("Could not read the shell's PATH."));
  await Promise.race([reading, setTimeout(PATIENCE_MS, undefined, { ref: false })]);
}
