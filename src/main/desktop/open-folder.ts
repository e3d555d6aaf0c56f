import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import which from 'which';
import { KumikiError } from '../../shared/errors';
import { withoutKey } from '../lib/environment';

type Program = 'editor' | 'terminal';

/** Tried in order when the settings name none. */
const KNOWN: Record<Program, string[]> = {
  editor: ['code', 'cursor', 'zed', 'subl', 'idea'],
  terminal:
    process.platform === 'darwin'
      ? ['open -a Terminal "$1"']
      : ['xdg-terminal-exec', 'x-terminal-emulator', 'gnome-terminal', 'konsole', 'xterm'],
};

/** A program that has not failed by then has started. */
const START_MS = 1500;

export async function requireFolder(path: string): Promise<void> {
  const found = isAbsolute(path) ? await stat(path).catch(() => undefined) : undefined;
  if (!found?.isDirectory()) throw new KumikiError('not_found', `There is no folder ${path}.`);
}

async function findInstalled(program: Program): Promise<string> {
  for (const command of KNOWN[program]) {
    const [name = command] = command.split(' ');
    if (await which(name, { nothrow: true })) return command;
  }
  throw new KumikiError('not_found', `No ${program} was found: name its command in Settings.`);
}

/**
 * Runs the user's command in the folder, which is `$1` and never part of the script. An editor gets
 * it as its last argument, unless the command places it.
 */
export async function openFolderWith(
  program: Program,
  configured: string | undefined,
  folder: string,
): Promise<void> {
  const command = configured ?? (await findInstalled(program));
  const script = program === 'editor' && !command.includes('$1') ? `${command} "$1"` : command;
  const env = withoutKey(process.env, (name) => name.startsWith('ELECTRON_'));
  const child = spawn('/bin/sh', ['-c', script, 'sh', folder], {
    cwd: folder,
    env,
    detached: true,
    stdio: 'ignore',
  });
  child.unref();
  await Promise.race([once(child, 'exit'), setTimeout(START_MS)]);
  if (child.exitCode) {
    const cause = `"${command}" ended with code ${child.exitCode}`;
    throw new KumikiError('refused', `${cause}: correct the ${program} in Settings.`);
  }
}
