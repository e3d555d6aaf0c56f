import { execa } from 'execa';
import { access, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../shared/errors';

const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

function electronPackage(): string {
  return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
}

/** Where `npm run setup` keeps an Electron, on a machine that cannot reach Electron's download. */
export function fallbackFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'kumiki', 'electron-41.1.0');
}

/** Undefined also for a link that leads nowhere. */
export function ifPresent(path: string): Promise<string | undefined> {
  return access(path).then(
    () => path,
    () => undefined,
  );
}

/** Electron's installer writes `path.txt` last, so the file marks a whole download. */
async function downloaded(): Promise<string | undefined> {
  const marker = await ifPresent(join(electronPackage(), 'path.txt'));
  return marker && ifPresent(join(electronPackage(), 'dist', await readFile(marker, 'utf8')));
}

/** The path of an Electron binary that is already on this machine. */
async function findElectron(): Promise<string | undefined> {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (!override) return (await downloaded()) ?? ifPresent(join(fallbackFolder(), 'electron'));

  const binary = await ifPresent(join(override, 'electron'));
  if (binary) return binary;
  throw new KumikiError(
    'not_found',
    `ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no "electron": correct or unset it.`,
  );
}

/** The path of an Electron binary, downloaded on first use. Undefined if that fails. */
export async function findOrDownloadElectron(): Promise<string | undefined> {
  const present = await findElectron();
  if (present) return present;

  console.error('Downloading Electron…');
  await execa(process.execPath, [join(electronPackage(), 'install.js')], {
    reject: false,
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  return downloaded();
}

export function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  return process.platform !== 'linux' || Boolean(DISPLAY) || Boolean(WAYLAND_DISPLAY);
}

/** Chromium refuses to start its sandbox as root. Everyone else keeps it. */
export function electronFlags(): string[] {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}
