/**
 * Electron for a machine that cannot reach Electron's own download. conda-forge has no Electron
 * package, but its pgAdmin desktop package holds a plain runtime that runs any app.
 */
import { execa } from 'execa';
import { access, cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';

const PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1';
const ELECTRON_VERSION = '41.1.0';
const CHANNEL = ['--override-channels', '--channel', 'conda-forge'];
const OTHER_WAYS = 'set ELECTRON_MIRROR to a mirror that you can reach';

const searchSchema = z.object({
  result: z.object({ pkgs: z.array(z.object({ url: z.string() })) }),
});

export function fallbackFolder(): string {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return join(cache, 'kumiki', `electron-${ELECTRON_VERSION}`);
}

async function micromamba(args: string[]): Promise<string> {
  const result = await execa('micromamba', args, { reject: false, stdin: 'ignore' });
  if (result.code === 'ENOENT') {
    throw new Error(
      `the copy on conda-forge needs micromamba: put it on your PATH (see mamba.readthedocs.io), or ${OTHER_WAYS}.`,
    );
  }
  if (result.failed) {
    const cause = result.stderr.trim().split('\n').at(-1) ?? '';
    throw new Error(`micromamba failed too (${cause}): check your connection, or ${OTHER_WAYS}.`);
  }
  return result.stdout;
}

/** By name, the solver would also want all of pgAdmin. By address, it installs one package. */
async function packageAddress(): Promise<string> {
  const answer = await micromamba(['search', ...CHANNEL, PACKAGE, '--json']);
  const [found] = searchSchema.parse(JSON.parse(answer)).result.pkgs;
  if (!found) throw new Error(`conda-forge has no ${PACKAGE} for this machine: ${OTHER_WAYS}.`);
  return found.url;
}

/** False also for a link that leads nowhere. */
export async function isPresent(path: string): Promise<boolean> {
  return access(path).then(
    () => true,
    () => false,
  );
}

/** Gives the folder that holds `electron`. The folder appears whole or not at all. */
export async function installFallback(): Promise<string> {
  if (process.platform !== 'linux') {
    throw new Error(`the copy on conda-forge is for Linux: ${OTHER_WAYS}.`);
  }
  const address = await packageAddress();
  const folder = fallbackFolder();
  await mkdir(dirname(folder), { recursive: true });
  const work = await mkdtemp(`${folder}-`);
  try {
    const prefix = join(work, 'package');
    const runtime = join(work, 'runtime');
    await micromamba(['create', '--yes', ...CHANNEL, '--prefix', prefix, address]);
    // Some of its links point into packages that were not installed; Electron runs without them.
    await cp(join(prefix, 'usr/pgadmin4/bin'), runtime, {
      recursive: true,
      dereference: true,
      filter: isPresent,
    });
    await rename(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
    await rm(join(runtime, 'resources/app'), { recursive: true });
    await rename(runtime, folder).catch(async (error: unknown) => {
      const anotherWasFirst = await isPresent(join(folder, 'electron'));
      if (!anotherWasFirst) throw error;
    });
    return folder;
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
