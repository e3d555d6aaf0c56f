import { chromium, expect } from '@playwright/test';
import { execa } from 'execa';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureElectron } from '../../scripts/setup/electron';

/** This checkout as a clone would have it, with the changes that are not committed yet. */
export async function copySource(to) {
  const listed = await execa`git ls-files -z --cached --others --exclude-standard`;
  for (const file of listed.stdout.split('\0').filter(existsSync)) cpSync(file, join(to, file));
}

/** Installs into an empty project, with the npm settings of whoever runs the tests. */
export async function install(world, spec) {
  const cwd = join(world.root, 'elsewhere');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  const npm = execa({ cwd, env: { KUMIKI_BUILD: undefined } });
  await npm`npm install --prefer-offline --no-audit --no-fund ${spec}`;
  world.command = [join(cwd, 'node_modules/.bin/kumiki')];
}

/** Keeps the tests off the desktop's keyring, and lets them look into the window. */
export const TEST_FLAGS = [
  '--remote-debugging-port=0',
  '--password-store=basic',
  '--use-mock-keychain',
];

/** Has `kumiki` start the real Electron with `TEST_FLAGS`, without fetching it again. */
export async function openToTests(world) {
  const folder = join(world.root, 'electron');
  mkdirSync(folder);
  const wrapper = `#!/bin/sh\nexec "$REAL_ELECTRON" ${TEST_FLAGS.join(' ')} "$@"\n`;
  writeFileSync(join(folder, 'electron'), wrapper, { mode: 0o755 });
  world.env.REAL_ELECTRON = await ensureElectron();
  world.env.ELECTRON_OVERRIDE_DIST_PATH = folder;
}

/** Starts the app, gives its page to `use`, and then quits it. */
export async function withWindow(world, use) {
  const app = world.start([], { env: { DBUS_SESSION_BUS_ADDRESS: 'disabled:' } });
  await app.shows('/devtools/browser/');
  const browser = await chromium.connectOverCDP(/ws:\S+/.exec(app.output.stderr)[0]);
  const [context] = browser.contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  try {
    await use(page);
  } finally {
    app.child.kill('SIGTERM');
    await app.ended;
  }
  expect((await app.ended).code).toBe(0);
}
