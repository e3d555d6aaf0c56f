import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { electronFlags } from '../../src/main/cli/electron';
import { ensureElectron, installFallback } from '../../scripts/setup/electron';
import { ensureSystem } from '../../scripts/setup/system';
import { scratch } from '../support/scratch';

// It is looked for in the project's own folder, whatever the PATH.
vi.mock('../../scripts/setup/sshd', () => ({ findSshdRoot: async () => '/' }));

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** A Linux machine with no display, whose only programs are a shell and these scripts. */
function machine({ uid, programs = {} }) {
  const bin = join(scratch(), 'bin');
  mkdirSync(bin);
  for (const [name, body] of Object.entries({ sh: 'exec /bin/sh "$@"', ...programs })) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  vi.stubEnv('PATH', bin);
  vi.stubEnv('DISPLAY', '');
  vi.stubEnv('WAYLAND_DISPLAY', '');
  vi.spyOn(process, 'platform', 'get').mockReturnValue('linux');
  vi.spyOn(process, 'getuid').mockReturnValue(uid);
}

test('a user who is not root is given the exact command', async () => {
  machine({ uid: 1000, programs: { ldd: 'echo "libnss3.so => not found"', 'apt-get': '' } });
  await expect(
    ensureSystem({ electron: 'electron', forTests: true, say: vi.fn() }),
  ).rejects.toThrow(
    'sudo apt-get install libgtk-3-0 libnss3 libgbm1 libasound2 xvfb xauth python3-venv postgresql openssh-client gh bubblewrap socat ripgrep',
  );
  expect(electronFlags()).toEqual([]);
});

test('root gets what is missing installed, and nothing else', async () => {
  const aptGet = `[ "$*" = "install --yes --no-install-recommends xvfb xauth" ] &&
    /bin/cp "$PATH/rg" "$PATH/xvfb-run" && /bin/cp "$PATH/rg" "$PATH/xauth"`;
  const present = 'ldd initdb python3 ssh ssh-keygen gh bwrap socat rg'.split(' ');
  machine({
    uid: 0,
    programs: { ...Object.fromEntries(present.map((name) => [name, ''])), 'apt-get': aptGet },
  });
  const say = vi.fn();
  await ensureSystem({ electron: 'electron', forTests: true, say });
  expect(say.mock.calls).toEqual([['Installing xvfb, xauth…']]);
  expect(electronFlags()).toEqual(['--no-sandbox']);
});

test('the window opens without the sandbox, after saying how to get it', async () => {
  machine({ uid: 1000, programs: { ldd: '' } });
  const say = vi.fn();
  await ensureSystem({ electron: 'electron', forTests: false, say });
  expect(say.mock.calls).toEqual([[expect.stringContaining('install bubblewrap socat ripgrep')]]);
});

test('with no micromamba, set-up says what to do', async () => {
  machine({ uid: 1000 });
  await expect(installFallback()).rejects.toThrow(/needs micromamba.*ELECTRON_MIRROR/);
});

test('an Electron that the user names is used, and a wrong name is refused', async () => {
  const folder = scratch();
  vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder);
  await expect(ensureElectron()).rejects.toThrow(folder);
  writeFileSync(join(folder, 'electron'), '');
  expect(await ensureElectron()).toBe(join(folder, 'electron'));
});
