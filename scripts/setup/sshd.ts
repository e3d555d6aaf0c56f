/**
 * The SSH server of the tests. Installing Debian's package would make host keys in /etc/ssh and open
 * the machine to logins, so it is only unpacked, into the project's own cache.
 */
import { execa } from 'execa';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ifPresent } from '../../src/main/cli/electron';

const PACKAGE = 'openssh-server';
const UNPACKED = fileURLToPath(new URL(`../../node_modules/.cache/${PACKAGE}`, import.meta.url));

/** The folder that holds `usr/sbin/sshd`: the unpacked one, or else the system's root. */
export async function findSshdRoot(): Promise<string | undefined> {
  for (const root of [UNPACKED, '/']) if (await ifPresent(join(root, 'usr/sbin/sshd'))) return root;
  return undefined;
}

/** Needs root, for the libraries that it depends on. */
export async function unpackSshd(): Promise<void> {
  await mkdir(dirname(UNPACKED), { recursive: true });
  const work = await mkdtemp(`${UNPACKED}-`);
  const run = execa({ cwd: work, env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore' });
  try {
    await run('apt-get', ['download', PACKAGE]);
    const [file = ''] = await readdir(work);
    const depends = await run('dpkg-deb', ['--field', file, 'Depends']);
    const libraries = depends.stdout.split(', ').filter((name) => name.startsWith('lib'));
    await run('apt-get', ['satisfy', '--yes', '--no-install-recommends', ...libraries]);
    await run('dpkg-deb', ['--extract', file, 'root']);
    await rename(join(work, 'root'), UNPACKED);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
