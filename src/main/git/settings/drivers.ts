/**
 * git starts the user's filters and merge drivers in the worktree, outside the sandbox. There
 * `scripts/strip.sh`, `npx prettier` or `python -m nbstripout` would run what an agent wrote. So
 * for a worktree that Kumiki made, they start in the user's checkout.
 */
import { realpath } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { absoluteSearchPaths } from '../../lib/environment';
import { quote } from '../../lib/quote';
import { exists, writeText } from '../../store/files';
import { entryAt, lineIn, PRIVATE_FOLDER } from '../paths';
import { confinedCommand, type Driver } from './driver-commands';
import { settingsFiles, stampOfAll } from './files';

type Environment = Record<string, string>;

/** Runs `LIST_SETTINGS`. */
type ListSettings = (cwd: string, env: Environment) => Promise<string>;

interface Place {
  worktree: string;
  admin: string;
  /** Absent if an earlier release made the worktree. */
  checkout?: string;
}

export const LIST_SETTINGS = ['config', '--list', '--show-origin', '-z'];

const CHECKOUT_NOTE = 'kumiki-checkout';
const DRIVER = /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$/s;
const KEPT = 500;

/** By worktree, for as long as the files that git read them from stay the same. */
const known = new Map<string, { files: string[]; stamp: string; drivers: Driver[] }>();

export function noteCheckout(admin: string, checkout: string): Promise<void> {
  return writeText(join(admin, CHECKOUT_NOTE), `${relative(admin, checkout)}\n`);
}

/** `env`, made safe for a `git VERB` that starts in `cwd`. */
export async function confinedEnvironment(
  cwd: string,
  verb: string,
  env: Environment,
  list: ListSettings,
): Promise<Environment> {
  const place = await placeOf(resolve(cwd));
  if (!place) return verb === 'merge-tree' ? forMergeInCheckout(resolve(cwd), env, list) : env;
  const { worktree, admin, checkout } = place;
  const commonDir = resolve(admin, '../..');
  const confined = { ...env, ...absoluteSearchPaths(env) };
  const files = settingsFiles(commonDir, admin);
  const drivers = await driversAt(worktree, files, () => list(worktree, confined));
  if (drivers.length === 0) return confined;
  // The user's own linked worktree may be removed before Kumiki's are.
  const isThere = checkout !== undefined && (await exists(checkout));
  return {
    ...confined,
    ...overriding(drivers, env, isThere ? checkout : commonDir.replace(/\/\.git$/, '')),
    KUMIKI_DRIVER_WORKTREE: await realpath(worktree),
  };
}

/** Such a merge must change no file there, and prints its answer where a driver would. */
async function forMergeInCheckout(
  checkout: string,
  env: Environment,
  list: ListSettings,
): Promise<Environment> {
  const gitDir = join(checkout, '.git');
  const all = await driversAt(checkout, settingsFiles(gitDir, gitDir), () => list(checkout, env));
  const drivers = all.filter(({ key }) => key.startsWith('merge.'));
  return drivers.length === 0 ? env : { ...env, ...overriding(drivers, env, checkout) };
}

function overriding(drivers: Driver[], env: Environment, checkout: string): Environment {
  const settings = drivers.flatMap((driver) => {
    const command = confinedCommand(driver);
    return command === driver.command ? [] : `${quote(driver.key)}=${quote(command)}`;
  });
  return {
    GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS ?? '', ...settings].join(' ').trim(),
    KUMIKI_DRIVER_CWD: checkout,
    KUMIKI_DRIVER_PATH: env.PATH ?? '',
  };
}

/** The filters and merge drivers, and the files of all the settings. */
export function parseSettings(listed: string): { drivers: Driver[]; files: string[] } {
  const [commands, files] = [new Map<string, string>(), new Set<string>()];
  for (const [, origin = '', key = '', value = ''] of listed.matchAll(
    /([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g,
  )) {
    if (origin.startsWith('file:')) files.add(origin.slice('file:'.length));
    if (DRIVER.test(key)) commands.set(key, value);
  }
  const drivers = [...commands].map(([key, command]) => ({ key, command }));
  return { drivers: drivers.filter(({ command }) => command !== ''), files: [...files] };
}

/** The outermost, since an agent can write any `.git` inside its worktree. */
async function placeOf(cwd: string): Promise<Place | undefined> {
  const folders = [];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) folders.push(folder);
  const entries = await Promise.all(folders.map((folder) => entryAt(join(folder, '.git'))));
  for (const worktree of folders.filter((_, at) => entries[at]?.isFile()).reverse()) {
    const pointer = (await lineIn(join(worktree, '.git'))) ?? '';
    const admin = resolve(worktree, pointer.replace(/^gitdir: /, ''));
    const checkout = await lineIn(join(admin, CHECKOUT_NOTE));
    if (checkout !== undefined) return { worktree, admin, checkout: resolve(admin, checkout) };
    if (await exists(join(admin, PRIVATE_FOLDER))) return { worktree, admin };
  }
  return undefined;
}

async function driversAt(
  worktree: string,
  usual: string[],
  list: () => Promise<string>,
): Promise<Driver[]> {
  const before = known.get(worktree);
  const stamp = await stampOfAll(before?.files ?? usual);
  if (before?.stamp === stamp) return before.drivers;

  const { drivers, files } = parseSettings(await list());
  const all = new Set([...usual, ...files.map((file) => resolve(worktree, file))]);
  known.set(worktree, { files: [...all], stamp, drivers });
  const [oldest = ''] = known.keys();
  if (known.size > KEPT) known.delete(oldest);
  return drivers;
}
