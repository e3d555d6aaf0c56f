/**
 * git starts the user's filters and merge drivers in the worktree, outside the sandbox. There
 * `scripts/strip.sh`, `npx prettier` or `python -m nbstripout` would run what an agent wrote. So
 * for a worktree that Kumiki made, they start in the user's checkout.
 */
import { dirname, join, relative, resolve } from 'node:path';
import { absoluteSearchPaths } from '../../lib/environment';
import { quote } from '../../lib/quote';
import { writeText } from '../../store/files';
import { entryAt, lineIn } from '../paths';
import { settingsFiles, stampOfAll } from './files';

type Environment = Record<string, string>;

export interface Driver {
  /** Such as `filter.strip.clean`. */
  key: string;
  command: string;
}

interface Place {
  worktree: string;
  admin: string;
  checkout: string;
}

export const LIST_SETTINGS = ['config', '--list', '--show-origin', '-z'];

const CHECKOUT_NOTE = 'kumiki-checkout';
const DRIVER = /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$/s;
/** These run no file of the tree, and need the worktree that they filter. */
const INSTALLED = /^filter\.(lfs\.|annex\.|git-crypt)/;
const KEPT = 500;
/** git would take a filter's failure as leave to store the file unfiltered. */
const STOP_GIT = 'kill $PPID; exit 1';

/** By worktree, for as long as the files that git read them from stay the same. */
const known = new Map<string, { files: string[]; stamp: string; drivers: Driver[] }>();

export function noteCheckout(admin: string, checkout: string): Promise<void> {
  return writeText(join(admin, CHECKOUT_NOTE), `${relative(admin, checkout)}\n`);
}

/** `env`, made safe for a git that starts in `cwd`. `listSettings` runs `LIST_SETTINGS`. */
export async function confinedEnvironment(
  cwd: string,
  env: Environment,
  listSettings: (cwd: string, env: Environment) => Promise<string>,
): Promise<Environment> {
  const place = await placeOf(resolve(cwd));
  if (!place) return env;
  const confined = { ...env, ...absoluteSearchPaths(env) };
  const drivers = await driversAt(place, () => listSettings(place.worktree, confined));
  if (drivers.length === 0) return confined;
  const settings = drivers.map((driver) => `${quote(driver.key)}=${quote(inCheckout(driver))}`);
  return {
    ...confined,
    GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS ?? '', ...settings].join(' ').trim(),
    KUMIKI_DRIVER_CWD: place.checkout,
    KUMIKI_DRIVER_PATH: env.PATH ?? '',
  };
}

/** The drivers that may run a file of the tree, and the files of all the settings. */
export function parseSettings(listed: string): { drivers: Driver[]; files: string[] } {
  const [commands, files] = [new Map<string, string>(), new Set<string>()];
  for (const [, origin = '', key = '', value = ''] of listed.matchAll(
    /([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g,
  )) {
    if (origin.startsWith('file:')) files.add(origin.slice('file:'.length));
    if (DRIVER.test(key) && !INSTALLED.test(key)) commands.set(key, value);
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
  }
  return undefined;
}

async function driversAt(
  { worktree, admin }: Place,
  list: () => Promise<string>,
): Promise<Driver[]> {
  const before = known.get(worktree);
  const usual = settingsFiles(resolve(admin, '../..'), admin);
  const stamp = await stampOfAll(before?.files ?? usual);
  if (before?.stamp === stamp) return before.drivers;

  const { drivers, files } = parseSettings(await list());
  const all = new Set([...usual, ...files.map((file) => resolve(worktree, file))]);
  known.set(worktree, { files: [...all], stamp, drivers });
  const [oldest = ''] = known.keys();
  if (known.size > KEPT) known.delete(oldest);
  return drivers;
}

function inCheckout({ key, command }: Driver): string {
  const enter = `export KUMIKI_DRIVER_TREE="$PWD" PATH="$KUMIKI_DRIVER_PATH"
cd "$KUMIKI_DRIVER_CWD" || { ${STOP_GIT}; }`;
  if (key.startsWith('merge.')) {
    // The three versions are temporary files in the worktree.
    const located = command.replace(/%%|(['"]?)(%[OAB])\1/g, (all, _, version?: string) =>
      version ? `"$KUMIKI_DRIVER_TREE"/${version}` : all,
    );
    return `${enter}\n${located}`;
  }
  if (!key.endsWith('.clean') || !command.includes('%f')) return `${enter}\n${command}`;
  // One that opens the named file would give the user's version of it in place of the agent's.
  const advice = `${key} must read the file from its standard input, and not open it by name: change that git setting.`;
  return `${enter}\n(${command}\n); status=$?
[ -z "$(od -N1 -An)" ] || { echo ${quote(advice.replaceAll('%', '%%'))} >&2; ${STOP_GIT}; }
exit $status`;
}
