/** An ignored file is precious unless it is proved otherwise. Names here are raw: see names.ts. */
import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { unlessMissing } from '../../store/errors';
import { exists } from '../../store/files';
import { digestOf } from '../../lib/digest';
import { parentsOf, rawPath } from '../names';
import { entryAt, filterAsync } from '../paths';

const REBUILDABLE_FOLDERS = new Set([
  'node_modules',
  'bower_components',
  'dist',
  'build',
  'target',
  'coverage',
  'htmlcov',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.astro',
  '.angular',
  '.turbo',
  '.parcel-cache',
  '.vite',
  '.nyc_output',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.venv',
  'venv',
  '.tox',
  '.nox',
  '.gradle',
  '.dart_tool',
  '_build',
  '.zig-cache',
]);
/** Names that say little, unless this manifest is beside them. */
const REBUILDABLE_BESIDE = new Map([
  ['out', 'package.json'],
  ['vendor', 'composer.json'],
  ['deps', 'mix.exs'],
  ['Pods', 'Podfile'],
  ['.build', 'Package.swift'],
]);
const REBUILDABLE_FILE = /(\.pyc|\.tsbuildinfo|^\.eslintcache|^\.DS_Store)$/;

/** Past this many, more files change neither the verdict nor what the user is told. */
const ENOUGH = 2000;

export interface Precious {
  /** The entries of `git status` that hold something precious. */
  entries: string[];
  /** The precious files in them. */
  files: string[];
}

/** `twin` is the same folder in the main checkout. */
export async function preciousAmong(
  folder: string,
  twin: string,
  ignored: string[],
): Promise<Precious> {
  // A tool that puts a .gitignore into its own folder makes git list that folder's entries singly.
  const selfIgnoring = new Set(
    ignored
      .filter((name) => basename(name) === '.gitignore')
      .map((name) => dirname(name))
      .filter((name) => REBUILDABLE_FOLDERS.has(basename(name))),
  );
  const files: string[] = [];

  async function holdsPrecious(name: string): Promise<boolean> {
    const entry = await entryAt(rawPath(folder, name));
    let found: string[] = [];
    if (entry?.isFile()) {
      if (!(await isReplaceable(folder, twin, name, entry))) found = [name];
    } else if (entry?.isDirectory() && (await isRebuildable(folder, name))) {
      found = await repositoriesIn(folder, name);
    } else if (entry?.isDirectory()) {
      let any = false;
      for (const child of await readdir(rawPath(folder, name), 'latin1')) {
        any = (await holdsPrecious(`${name}/${child}`)) || any;
        if (any && files.length >= ENOUGH) break;
      }
      return any;
    }
    files.push(...found);
    return found.length > 0;
  }

  const singles = ignored.filter((name) => !parentsOf(name).some((one) => selfIgnoring.has(one)));
  const entries: string[] = [];
  for (const name of [...singles, ...[...selfIgnoring].map((whole) => `${whole}/`)]) {
    if (await holdsPrecious(name.replace(/\/$/, ''))) entries.push(name);
  }
  return { entries, files };
}

async function isRebuildable(folder: string, name: string): Promise<boolean> {
  const manifest = REBUILDABLE_BESIDE.get(basename(name));
  if (manifest) return exists(rawPath(folder, `${dirname(name)}/${manifest}`));
  return REBUILDABLE_FOLDERS.has(basename(name));
}

/** Such as a gh-pages clone in `dist`, or a package that is worked on in place. */
async function repositoriesIn(folder: string, name: string): Promise<string[]> {
  const foldersIn = async (parent: string): Promise<string[]> =>
    (await readdir(rawPath(folder, parent), { encoding: 'latin1', withFileTypes: true }))
      .filter((entry) => entry.isDirectory())
      .map((entry) => `${parent}/${entry.name}`);
  const children = await foldersIn(name);
  // npm's scopes, and where pip checks out a package that is to be edited.
  const scopes = children.filter((child) => /^(@|src$)/.test(basename(child)));
  const candidates = [name, ...children, ...(await Promise.all(scopes.map(foldersIn))).flat()];
  return filterAsync(
    candidates.map((candidate) => `${candidate}/.git`),
    (candidate) => exists(rawPath(folder, candidate)),
  );
}

export async function isReplaceable(
  folder: string,
  twin: string,
  name: string,
  own: Stats,
): Promise<boolean> {
  if (REBUILDABLE_FILE.test(basename(name))) return true;
  const other = await unlessMissing(stat(rawPath(twin, name)));
  if (!other?.isFile() || other.size !== own.size) return false;
  // The checkout's may be only a link to this very file.
  if (other.ino === own.ino && other.dev === own.dev) return own.nlink > 1;
  const [mine, theirs] = await Promise.all([
    digestOf(rawPath(folder, name), 'sha256'),
    digestOf(rawPath(twin, name), 'sha256'),
  ]);
  return mine.equals(theirs);
}
