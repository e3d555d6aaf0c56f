import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import which from 'which';
import { KumikiError } from '../../shared/errors';
import type { Host } from '../../shared/hosts/hosts';
import { remoteFolderArgument } from '../../shared/hosts/remote-editor';
import { withoutInherited } from '../lib/descriptors';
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

export async function openFolderWith(
  program: Program,
  configured: string | undefined,
  folder: string,
): Promise<void> {
  await start(program, configured ?? (await findInstalled(program)), folder, folder);
}

/** The editor makes its own connection to the host. Nothing on this machine is looked at. */
export async function openFolderOnHost(
  host: Host,
  configured: string | undefined,
  path: string,
): Promise<void> {
  const command = configured ?? (await findInstalled('editor'));
  const folder = remoteFolderArgument(command, host, path);
  if (folder === undefined) {
    throw new KumikiError(
      'refused',
      `"${command}" cannot open ${path} on ${host.name}: name VS Code, an editor built on it, or for SSH also Zed, in Settings › Window.`,
    );
  }
  await start('editor', command, folder, homedir());
}

/**
 * Runs the user's command. The folder is `$1`, and never part of the script. An editor gets it as
 * its last argument, unless the command places it.
 */
async function start(
  program: Program,
  command: string,
  folder: string,
  cwd: string,
): Promise<void> {
  const script = program === 'editor' && !command.includes('$1') ? `${command} "$1"` : command;
  const env = withoutKey(process.env, (name) => name.startsWith('ELECTRON_'));
  const child = spawn(...withoutInherited(['/bin/sh', '-c', script, 'sh', folder]), {
    cwd,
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
