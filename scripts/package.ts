/**
 * Packages the build for this system with electron-builder, into dist/ or `--out DIR`.
 * `--dir` stops at a folder, which needs no tools to be downloaded.
 */
import { build, type Configuration } from 'electron-builder';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureElectron } from './setup/electron';

const { values } = parseArgs({
  options: { dir: { type: 'boolean' }, out: { type: 'string', default: 'dist' } },
});

/** On Linux, the runtime that set-up found. Elsewhere electron-builder downloads its own. */
async function runtime(): Promise<Configuration> {
  if (process.platform !== 'linux') return {};
  const electronDist = dirname(await ensureElectron());
  const version = await readFile(join(electronDist, 'version'), 'utf8');
  return { electronDist, electronVersion: version.trim() };
}

await build({
  dir: values.dir,
  publish: 'never',
  config: {
    ...(await runtime()),
    appId: 'app.kumiki.desktop',
    copyright: 'Copyright © The Kumiki authors',
    directories: { output: values.out, buildResources: 'resources' },
    icon: 'resources/icon.png',
    files: [
      'package.json',
      'LICENSE',
      'resources/window-icon.png',
      { from: process.env.KUMIKI_BUILD ?? 'out', to: 'out' },
    ],
    // The sandbox runs helper programs from its package, and other processes cannot read an asar.
    asar: false,
    npmRebuild: false,
    // Without these, any local program could run its own code as Kumiki, and so read its key.
    electronFuses: {
      runAsNode: false,
      enableNodeOptionsEnvironmentVariable: false,
      enableNodeCliInspectArguments: false,
      grantFileProtocolExtraPrivileges: false,
      resetAdHocDarwinSignature: true,
    },
    linux: {
      target: 'AppImage',
      category: 'Development',
      executableName: 'kumiki',
      syncDesktopName: true,
    },
    // By default its menu entry turns Chromium's sandbox off.
    appImage: { executableArgs: [] },
    mac: { target: 'dmg', category: 'public.app-category.developer-tools' },
  },
});
