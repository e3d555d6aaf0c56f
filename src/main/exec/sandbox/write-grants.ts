/** Which further folders sandboxed commands may write to, and which are safe to suggest. */
import { mkdir } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { exists } from '../../store/files';
import { expandHome, followLinks, holdsPath } from '../../lib/paths';

export interface Bounds {
  userHome: string;
  /** What no grant opens, each as a real path with its name: the checkout, Kumiki's home. */
  closed: { path: string; name: string }[];
  /** What commands cannot read. */
  secrets: string[];
  /** The user's `PATH`. */
  searchPath: string;
}

const overlaps = (one: string, other: string): boolean =>
  holdsPath(one, other) || holdsPath(other, one);

/** The real paths of `sandbox.write`, made if they are missing, and why any was left out. */
export async function grantedFolders(
  grants: string[],
  { userHome, closed }: Bounds,
): Promise<{ folders: string[]; problems: string[] }> {
  const folders: string[] = [];
  const problems: string[] = [];
  const paths = grants.map((grant) => resolve(expandHome(grant, userHome)));
  for (const path of paths.toSorted((one, other) => one.length - other.length)) {
    // Below a folder that they can write to, commands could plant a link to anywhere.
    if (await passesThrough(path, folders)) continue;
    const real = await followLinks(path);
    const clash = closed.find((one) => overlaps(one.path, real) || overlaps(one.path, path));
    if (clash) {
      problems.push(
        `sandbox.write cannot open ${path}, which overlaps ${clash.name}: name a narrower folder.`,
      );
    } else if (
      (await exists(real)) ||
      (await mkdir(real, { recursive: true }).catch(() => false))
    ) {
      folders.push(real);
    } else {
      problems.push(`sandbox.write names ${path}, which does not exist and cannot be made.`);
    }
  }
  return { folders, problems };
}

async function passesThrough(path: string, folders: string[]): Promise<boolean> {
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const real = await followLinks(at);
    if (folders.some((folder) => holdsPath(folder, real))) return true;
  }
  return false;
}

const SYSTEM =
  /^\/(etc|usr|s?bin|lib\w*|boot|dev|proc|sys|run|var\/(run|spool)|System|Library)(\/|$)/;
/** Under the user's home: the system starts programs that are put there, or that they configure. */
const STARTS_PROGRAMS = [
  '.config',
  'bin',
  '.local/bin',
  '.local/lib',
  '.local/share/applications',
  '.local/share/systemd',
  '.oh-my-zsh',
  '.vim',
  '.emacs.d',
  '.vscode',
  'Library/LaunchAgents',
];

/** A suggestion comes from a command's output, which anyone may have written. `folder` is real. */
export async function isSafeToOffer(folder: string, bounds: Bounds): Promise<boolean> {
  const { userHome, closed, secrets, searchPath } = bounds;
  if (SYSTEM.test(folder) && !holdsPath(userHome, folder)) return false;
  // Another team's temporary files.
  if (/\/kumiki-\w{6}\/b\w{6}(\/|$)|\/kumiki-\w{6}$/.test(folder)) return false;
  const programs = searchPath
    .split(delimiter)
    .filter((entry) => isAbsolute(entry))
    .map((entry) => {
      // A toolchain keeps the code of its programs beside its `bin`.
      const isShared = ['/', userHome, join(userHome, '.local')].includes(dirname(entry));
      return basename(entry) === 'bin' && !isShared ? dirname(entry) : entry;
    });
  const guarded = await Promise.all(
    [
      ...closed.map(({ path }) => path),
      ...secrets,
      ...programs,
      ...STARTS_PROGRAMS.map((name) => join(userHome, name)),
    ].map(followLinks),
  );
  if (guarded.some((path) => overlaps(path, folder))) return false;
  // Nor another repository. The home itself may be one, for dotfiles.
  for (let at = folder; at !== userHome && at !== dirname(at); at = dirname(at)) {
    if (await exists(join(at, '.git'))) return false;
  }
  return true;
}

/** As the user would write it. */
export function withTilde(path: string, userHome: string): string {
  return holdsPath(userHome, path) ? `~${sep}${relative(userHome, path)}` : path;
}
