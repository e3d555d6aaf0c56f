import { execa } from 'execa';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { KumikiError, messageOf } from '../../../shared/errors';
import { fallbackFolder, installFallback, isPresent } from './fallback';

const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

function electronPackage(): string {
  return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
}

async function ifPresent(path: string): Promise<string | undefined> {
  return (await isPresent(path)) ? path : undefined;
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

/** The path of an Electron binary, fetched on first use: Electron's own, else conda-forge's. */
export async function ensureElectron(say: (line: string) => void = console.error): Promise<string> {
  const present = await findElectron();
  if (present) return present;

  say('Downloading Electron…');
  await execa(process.execPath, [join(electronPackage(), 'install.js')], {
    reject: false,
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  const own = await downloaded();
  if (own) return own;

  say("Electron's own download failed. Trying the Electron runtime on conda-forge…");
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

/** Chromium refuses to start its sandbox as root. Everyone else keeps it. */
export function electronFlags(): string[] {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}
