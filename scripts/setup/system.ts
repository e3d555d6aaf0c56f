/** What Linux needs besides Electron: its libraries, a display for tests, and the sandbox's tools. */
import { execa } from 'execa';
import { hasDisplay } from '../../src/main/cli/electron';
import { KumikiError } from '../../src/shared/errors';
import { findSshdRoot, unpackSshd } from './sshd';

interface Need {
  purpose: string;
  /** Debian's names. */
  packages: string[];
  /** Kumiki still runs without it. */
  optional?: boolean;
  /** Gets it in place of installing the packages. */
  unpack?: () => Promise<void>;
}

async function succeeds(command: string, args: string[]): Promise<boolean> {
  return !(await execa(command, args, { reject: false, stdio: 'ignore' })).failed;
}

async function hasPrograms(...names: string[]): Promise<boolean> {
  return succeeds('sh', ['-c', 'for name; do command -v "$name" || exit 1; done', 'sh', ...names]);
}

async function missing(electron: string, forTests: boolean): Promise<Need[]> {
  const needs: Need[] = [];
  const libraries = await execa('ldd', [electron], { reject: false, env: { LC_ALL: 'C' } });
  if (libraries.stdout.includes('=> not found')) {
    // Newer releases renamed it, and more than one package answers to the old name there.
    const renamed = await succeeds('apt-cache', ['show', 'libasound2t64']);
    const sound = renamed ? 'libasound2t64' : 'libasound2';
    needs.push({
      purpose: "Electron's system libraries",
      packages: ['libgtk-3-0', 'libnss3', 'libgbm1', sound],
    });
  }
  if (forTests && !hasDisplay() && !(await hasPrograms('xvfb-run', 'xauth'))) {
    needs.push({ purpose: 'a display for the tests', packages: ['xvfb', 'xauth'] });
  }
  if (forTests && !(await succeeds('python3', ['-c', 'import ensurepip, venv']))) {
    needs.push({ purpose: 'Python for the tests', packages: ['python3-venv'] });
  }
  // Debian keeps the server's programs off the PATH.
  const hasPostgres = ['-c', 'command -v initdb || ls /usr/lib/postgresql/*/bin/initdb'];
  if (forTests && !(await succeeds('sh', hasPostgres))) {
    needs.push({ purpose: 'a database for the tests', packages: ['postgresql'] });
  }
  if (forTests && !(await hasPrograms('ssh', 'ssh-keygen'))) {
    needs.push({ purpose: 'an SSH client for the tests', packages: ['openssh-client'] });
  }
  if (forTests && !(await findSshdRoot())) {
    const purpose = 'an SSH server for the tests';
    needs.push({ purpose, packages: ['openssh-server'], unpack: unpackSshd });
  }
  if (forTests && !(await hasPrograms('gh'))) {
    needs.push({ purpose: 'the GitHub CLI for the tests', packages: ['gh'] });
  }
  if (!(await hasPrograms('bwrap', 'socat', 'rg'))) {
    needs.push({
      purpose: "the sandbox for teammates' commands",
      packages: ['bubblewrap', 'socat', 'ripgrep'],
      optional: !forTests,
    });
  }
  return needs;
}

const packagesOf = (needs: Need[]): string[] => needs.flatMap((need) => need.packages);

async function install(needs: Need[]): Promise<void> {
  const packages = packagesOf(needs.filter((need) => !need.unpack));
  const apt = execa({
    env: { DEBIAN_FRONTEND: 'noninteractive' },
    stdio: ['ignore', process.stderr, process.stderr],
    reject: false,
  });
  await apt('apt-get', ['update']);
  await apt('apt-get', ['install', '--yes', '--no-install-recommends', ...packages]);
  for (const need of needs) await need.unpack?.();
}

/** Installs what is missing when run as root on Debian. Otherwise it gives the command. */
export async function ensureSystem(options: {
  electron: string;
  forTests: boolean;
  say: (line: string) => void;
}): Promise<void> {
  const { electron, forTests, say } = options;
  if (process.platform !== 'linux') return;

  let needs = await missing(electron, forTests);
  if (needs.length > 0 && process.getuid?.() === 0 && (await hasPrograms('apt-get'))) {
    say(`Installing ${packagesOf(needs).join(', ')}…`);
    await install(needs);
    needs = await missing(electron, forTests);
  }
  if (needs.length === 0) return;

  const purposes = new Intl.ListFormat('en').format(needs.map((need) => need.purpose));
  const command = `sudo apt-get update && sudo apt-get install ${packagesOf(needs).join(' ')}`;
  const advice = `This machine lacks ${purposes}. On Debian or Ubuntu, run: ${command}`;
  if (needs.every((need) => need.optional)) say(advice);
  else throw new KumikiError('not_found', advice);
}
