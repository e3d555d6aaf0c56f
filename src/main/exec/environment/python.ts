/**
 * After `pip install -e .`, a Python environment imports the checkout's code, wherever it lies
 * itself. Such an environment is replaced by a thin one, with the same packages and programs, whose
 * editable installs point at the worktree.
 */
import { mkdir, realpath, symlink, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { exists, namesIn, readStart, readText } from '../../store/files';
import type { Roots } from '../../project/rules/paths';
import type { Environment } from './environment';
import { relocateText } from './relocate';

/** The files by which pip, setuptools, Poetry, uv, Hatch and PDM install a project in place. */
const POINTER = /\.(pth|egg-link)$|^_.*editable.*\.py$/;
const PREFIX_VARIABLES = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'UV_PROJECT_ENVIRONMENT'];
const INTERPRETER = /^python[\d.]*t?$/;
const MAX_SCRIPT_BYTES = 100_000;

interface Installation {
  prefix: string;
  /** Relative to the prefix. */
  site: string;
  /** By name, as they must be for the worktree. */
  pointers: Map<string, string>;
}

/** `folder` is where the replacements are made. */
export async function replaceEditableInstalls(
  env: Environment,
  roots: Roots,
  folder: string,
): Promise<Environment> {
  const path = (env.PATH ?? '').split(delimiter);
  const prefixes = new Set([
    ...path.filter((entry) => basename(entry) === 'bin').map((entry) => dirname(entry)),
    ...PREFIX_VARIABLES.flatMap((name) => env[name]?.replace(/\/$/, '') ?? []),
  ]);
  const found = await Promise.all([...prefixes].map((prefix) => editableAt(prefix, roots)));
  const result = { ...env };
  for (const [at, installation] of found.filter((one) => one !== undefined).entries()) {
    const { prefix } = installation;
    const replacement = join(folder, `python-${at + 1}`);
    await makeReplacement(installation, replacement);
    for (const name of PREFIX_VARIABLES) {
      if (env[name]?.replace(/\/$/, '') === prefix) result[name] = replacement;
    }
    for (const [index, entry] of path.entries()) {
      if (join(entry, '.') === join(prefix, 'bin')) path[index] = join(replacement, 'bin');
    }
    result.PATH = path.join(delimiter);
  }
  return result;
}

const namesAt = (folder: string): Promise<string[]> => namesIn(folder).catch(() => []);

async function editableAt(prefix: string, roots: Roots): Promise<Installation | undefined> {
  if (!(await exists(join(prefix, 'bin', 'python3')).catch(() => false))) return undefined;
  // Longest first, as conda links python3.1 to python3.12.
  const versions = (await namesAt(join(prefix, 'lib'))).filter((name) => INTERPRETER.test(name));
  for (const version of versions.sort((a, b) => b.length - a.length)) {
    const site = join('lib', version, 'site-packages');
    const pointers = new Map<string, string>();
    const changed = new Set<string>();
    for (const name of (await namesAt(join(prefix, site))).filter((one) => POINTER.test(one))) {
      const text = (await readText(join(prefix, site, name)).catch(() => undefined)) ?? '';
      const lines = text.split('\n').map(async (line) => {
        // A relative entry would lose its meaning in another folder.
        const isRelative = name.endsWith('.pth') && /^(?!import[ \t])[^/#\s]/.test(line);
        const meant = isRelative ? join(prefix, site, line.trim()) : line;
        const moved = await relocateText(meant, roots);
        if (moved !== meant) changed.add(name);
        return moved;
      });
      pointers.set(name, (await Promise.all(lines)).join('\n'));
    }
    if (changed.size > 0) return { prefix, site, pointers };
  }
  return undefined;
}

async function makeReplacement(
  { prefix, site, pointers }: Installation,
  at: string,
): Promise<void> {
  await Promise.all(
    [join(at, site), join(at, 'bin')].map((path) => mkdir(path, { recursive: true })),
  );
  const config = await readText(join(prefix, 'pyvenv.cfg'));
  await writeFile(join(at, 'pyvenv.cfg'), config ?? `home = ${join(prefix, 'bin')}\n`);
  // First by name. Python looks for packages in a folder named so, but not for more such files.
  await writeFile(join(at, site, '0-packages.pth'), `${join(prefix, site)}\n`);
  for (const [name, text] of pointers) await writeFile(join(at, site, name), text);

  for (const name of await namesAt(join(prefix, 'bin'))) {
    const [from, to] = [join(prefix, 'bin', name), join(at, 'bin', name)];
    const start = await readStart(from, MAX_SCRIPT_BYTES).catch(() => '');
    // A script such as `pytest` names the interpreter of its environment.
    const interpreter = join(prefix, 'bin', 'python');
    if (start.startsWith('#!') && start.length < MAX_SCRIPT_BYTES && start.includes(interpreter)) {
      const script = start.replaceAll(interpreter, () => join(at, 'bin', 'python'));
      await writeFile(to, script, { mode: 0o755 });
    } else {
      await symlink(await realpath(from).catch(() => from), to);
    }
  }
}
