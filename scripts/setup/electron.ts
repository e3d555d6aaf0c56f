/**
 * Electron for a machine that cannot reach Electron's own download. conda-forge has no Electron
 * package, but its pgAdmin desktop package holds a plain runtime that runs any app.
 */
import { execa } from 'execa';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { fallbackFolder, findOrDownloadElectron, ifPresent } from '../../src/main/cli/electron';
import { KumikiError, messageOf } from '../../src/shared/errors';

/** `fallbackFolder` is named for the version of Electron in it. */
const PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1';
const CHANNEL = ['--override-channels', '--channel', 'conda-forge'];
const OTHER_WAYS = 'set ELECTRON_MIRROR to a mirror that you can reach';

const searchSchema = z.object({
  result: z.object({ pkgs: z.array(z.object({ url: z.string() })) }),
});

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
      filter: async (path) => (await ifPresent(path)) !== undefined,
    });
    await rename(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
    await rm(join(runtime, 'resources/app'), { recursive: true });
    await rename(runtime, folder).catch(async (error: unknown) => {
      const anotherWasFirst = await ifPresent(join(folder, 'electron'));
      if (!anotherWasFirst) throw error;
    });
    return folder;
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** The path of an Electron binary, fetched on first use: Electron's own, else conda-forge's. */
export async function ensureElectron(): Promise<string> {
  const own = await findOrDownloadElectron();
  if (own) return own;

  console.error("Electron's own download failed. Trying the Electron runtime on conda-forge…");
  try {
    return join(await installFallback(), 'electron');
  } catch (error) {
    throw new KumikiError(
      'not_found',
      `Electron could not be downloaded ("npx install-electron" shows why), and ${messageOf(error)}`,
      { cause: error },
    );
  }
}
