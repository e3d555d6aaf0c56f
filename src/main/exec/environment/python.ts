/**
 * After `pip install -e .`, a Python environment imports the checkout's code, wherever it lies
 * itself. Such an environment is replaced by a thin one, with the same packages and programs, whose
 * editable installs point at the worktree.
 */
import { mkdir, realpath, symlink, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { followLinks } from '../../lib/paths';
import type { Roots } from '../../project/rules/paths';
import { exists, namesIn, readStart, readText } from '../../store/files';
import type { Environment } from './environment';
import { relocateText } from './relocate';

/** The files by which pip, setuptools, Poetry, uv, Hatch and PDM install a project in place. */
const POINTER = /\.(pth|egg-link)$|^_.*editable.*\.py$/;
const PREFIX_VARIABLES = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'UV_PROJECT_ENVIRONMENT'];
const INTERPRETER = /^python[\d.]*t?$/;
/** Beside their `shims`, where pyenv has its versions, and where asdf and mise do. */
const VERSION_FOLDERS = ['versions', 'installs/python'];
const MAX_SCRIPT_BYTES = 100_000;
const SHIM_TIMEOUT_MS = 30_000;

/** A `site-packages` folder. */
interface Packages {
  path: string;
  /** Relative to its prefix. */
  site: string;
  /** By name, as they must be for the worktree. */
  pointers: Map<string, string>;
  pointsAtCheckout: boolean;
}

const isEditable = (all: Packages[]): boolean => all.some((one) => one.pointsAtCheckout);

/** `folder` is where the replacements are made, and `project` where a shim picks its version. */
export async function replaceEditableInstalls(
  env: Environment,
  roots: Roots,
  { folder, project }: { folder: string; project: string },
): Promise<Environment> {
  const result = { ...env };
  const userBases = await userBasesOf(env, roots.userHome);
  const users = (await Promise.all(userBases.map((base) => packagesAt(base, roots)))).flat();
  if (isEditable(users)) {
    const base = (result.PYTHONUSERBASE = join(folder, 'python-user'));
    for (const one of users) await writeSite(join(base, one.site), [one]);
  }

  let count = 0;
  /** Resolves to the replacement, if the prefix needs one. */
  const replace = async (prefix: string): Promise<string | undefined> => {
    const hasPython = await exists(join(prefix, 'bin', 'python3')).catch(() => false);
    if (!hasPython || userBases.includes(prefix)) return undefined;
    const own = (await packagesAt(prefix, roots)).find((one) => one.pointsAtCheckout);
    if (!own) return undefined;
    const at = join(folder, `python-${++count}`);
    const ofUser = users.filter(({ site }) => site === own.site);
    await makeReplacement(prefix, at, own, ofUser);
    return at;
  };

  let path = (env.PATH ?? '').split(delimiter);
  const prefixes = new Set([
    ...path.filter((entry) => basename(entry) === 'bin').map((entry) => dirname(entry)),
    ...PREFIX_VARIABLES.flatMap((name) => env[name]?.replace(/\/$/, '') ?? []),
  ]);
  for (const prefix of prefixes) {
    const at = await replace(prefix);
    if (!at) continue;
    for (const name of PREFIX_VARIABLES) {
      if (env[name]?.replace(/\/$/, '') === prefix) result[name] = at;
    }
    path = path.map((entry) =>
      join(entry, '.') === join(prefix, 'bin') ? join(at, 'bin') : entry,
    );
  }
  for (const shims of new Set(path.filter((entry) => basename(entry) === 'shims'))) {
    const prefix = await prefixBehind(shims, env, project, roots);
    const at = prefix && (await replace(prefix));
    if (at) path.splice(path.indexOf(shims), 0, join(at, 'bin'));
  }
  return count > 0 ? { ...result, PATH: path.join(delimiter) } : result;
}

const namesAt = (folder: string): Promise<string[]> => namesIn(folder).catch(() => []);
const pathsAt = async (folder: string): Promise<string[]> =>
  (await namesAt(folder)).map((name) => join(folder, name));

/** Where `pip install --user` installs. A framework build for macOS has one for each version. */
async function userBasesOf({ PYTHONUSERBASE }: Environment, home: string): Promise<string[]> {
  if (PYTHONUSERBASE) return [PYTHONUSERBASE];
  return [join(home, '.local'), ...(await pathsAt(join(home, 'Library', 'Python')))];
}

/** Only a shim knows which version it runs. It is slow, so it is asked only if that matters. */
async function prefixBehind(
  shims: string,
  env: Environment,
  cwd: string,
  roots: Roots,
): Promise<string | undefined> {
  const versions = await Promise.all(VERSION_FOLDERS.map((one) => pathsAt(join(shims, '..', one))));
  const packages = await Promise.all(versions.flat().map((prefix) => packagesAt(prefix, roots)));
  if (!isEditable(packages.flat())) return undefined;
  const args = ['-I', '-S', '-c', 'import sys; print(sys.executable)'];
  const options = { cwd, env, extendEnv: false, reject: false, timeout: SHIM_TIMEOUT_MS };
  const { failed, stdout } = await execa(join(shims, 'python3'), args, options);
  return failed ? undefined : dirname(dirname(stdout));
}

async function packagesAt(prefix: string, roots: Roots): Promise<Packages[]> {
  const versions = (await namesAt(join(prefix, 'lib'))).filter((name) => INTERPRETER.test(name));
  // Longest first, as conda links python3.1 to python3.12.
  const all = versions
    .sort((a, b) => b.length - a.length)
    .map(async (version) => {
      const site = join('lib', version, 'site-packages');
      const path = join(prefix, site);
      const found: Packages = { path, site, pointers: new Map(), pointsAtCheckout: false };
      for (const name of (await namesAt(path)).filter((one) => POINTER.test(one))) {
        const text = (await readText(join(path, name)).catch(() => undefined)) ?? '';
        const lines = text.split('\n').map(async (line) => {
          // A relative entry would lose its meaning in another folder.
          const isRelative = name.endsWith('.pth') && /^(?!import[ \t])[^/#\s]/.test(line);
          const meant = isRelative ? join(path, line.trim()) : line;
          const moved = await relocateText(meant, roots);
          if (moved !== meant) found.pointsAtCheckout = true;
          return moved;
        });
        found.pointers.set(name, (await Promise.all(lines)).join('\n'));
      }
      return found;
    });
  return Promise.all(all);
}

/** A `site-packages` folder that leads to these, of which the first wins. */
async function writeSite(folder: string, sources: Packages[]): Promise<void> {
  await mkdir(folder, { recursive: true });
  // First by name. Python looks for packages in a folder named so, but not for more such files.
  const paths = sources.map(({ path }) => `${path}\n`).join('');
  await writeFile(join(folder, '0-packages.pth'), paths, { flag: 'a' });
  for (const { pointers } of sources.toReversed()) {
    for (const [name, text] of pointers) await writeFile(join(folder, name), text);
  }
}

async function makeReplacement(
  prefix: string,
  at: string,
  own: Packages,
  ofUser: Packages[],
): Promise<void> {
  const config = await readText(join(prefix, 'pyvenv.cfg'));
  // A virtual environment has no user's packages. Any other must not get back to its own pointers.
  await writeSite(join(at, own.site), config ? [own] : [...ofUser, own]);
  const base = `home = ${join(prefix, 'bin')}\ninclude-system-site-packages = ${prefix === '/usr'}\n`;
  await writeFile(join(at, 'pyvenv.cfg'), config ?? base);

  await mkdir(join(at, 'bin'));
  // A script such as `pytest` names the interpreter of its environment.
  const interpreters = [prefix, await followLinks(prefix)].map((one) => join(one, 'bin', 'python'));
  for (const from of await pathsAt(join(prefix, 'bin'))) {
    const to = join(at, 'bin', basename(from));
    const start = await readStart(from, MAX_SCRIPT_BYTES).catch(() => '');
    const interpreter = interpreters.find((one) => start.includes(one));
    if (start.startsWith('#!') && start.length < MAX_SCRIPT_BYTES && interpreter) {
      const script = start.replaceAll(interpreter, () => join(at, 'bin', 'python'));
      await writeFile(to, script, { mode: 0o755 });
    } else {
      await symlink(await realpath(from).catch(() => from), to);
    }
  }
}
