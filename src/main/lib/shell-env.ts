import { delimiter } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** A shell that takes longer may be waiting for input. Its answer still counts if it ever comes. */
const WAIT_MS = 10_000;
/**
 * What describes that one shell or was set to read it, what would change Electron itself, and the
 * home, which is open by now.
 */
const NOT_ADOPTED =
  /^(_|PWD|OLDPWD|SHLVL|TERM|DISABLE_AUTO_UPDATE|ZSH_TMUX_\w+|ELECTRON_\w+|KUMIKI_HOME)$/;
/** The library reads each further line of a value as another variable. */
const NAME = /^[A-Za-z_]\w*$/;

async function readShellEnv(): Promise<void> {
  const { shellEnv } = await import('shell-env');
  const env = await shellEnv(process.env.SHELL);
  const folders = [env.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  for (const [name, value] of Object.entries(env)) {
    if (NAME.test(name) && !NOT_ADOPTED.test(name)) process.env[name] = value;
  }
  process.env.PATH = [...new Set(folders)].join(delimiter);
}

/** Started from an icon or by ssh, Kumiki has none of the user's variables, and a PATH without their tools. */
export async function adoptShellEnv(log: { error: (text: string) => void }): Promise<void> {
  const isFromTerminal = process.env.TERM !== undefined;
  if (isFromTerminal) return;
  // The error is left out, as it may hold all of the shell's environment.
  const reading = readShellEnv().catch(() => log.error("Could not read the shell's environment."));
  await Promise.race([reading, setTimeout(WAIT_MS, undefined, { ref: false })]);
}
