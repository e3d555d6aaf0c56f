import { join } from 'node:path';
import { z } from 'zod';
import { namesIn } from '../../store/files';
import { readProjectFile, readSettingsFile } from '../files';

/** When one of these changes, a worktree's packages must be installed again. */
export const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'deno.lock',
  'Cargo.lock',
  'go.sum',
  'uv.lock',
  'poetry.lock',
  'pdm.lock',
  'Pipfile.lock',
  'requirements.txt',
  'Gemfile.lock',
  'composer.lock',
  'mix.lock',
  'pubspec.lock',
  'Package.resolved',
  'gradle.lockfile',
  'packages.lock.json',
];

export interface Proposal {
  setup?: string;
  check?: string;
}

/** By the file that marks them; the first match wins. */
const TOOLCHAINS: [string, Proposal][] = [
  ['deno.json', { setup: 'deno install', check: 'deno test' }],
  ['Cargo.toml', { setup: 'cargo fetch', check: 'cargo test' }],
  ['go.mod', { setup: 'go mod download', check: 'go test ./...' }],
  ['Gemfile', { setup: 'bundle install', check: 'bundle exec rake' }],
  ['composer.json', { setup: 'composer install', check: 'vendor/bin/phpunit' }],
  ['mix.exs', { setup: 'mix deps.get', check: 'mix test' }],
  ['pubspec.yaml', { setup: 'dart pub get', check: 'dart test' }],
  ['Package.swift', { check: 'swift test' }],
  ['gradlew', { check: './gradlew check' }],
  ['mvnw', { check: './mvnw test' }],
  ['pom.xml', { check: 'mvn test' }],
];

/** Each marks its folder as a project. */
export const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'requirements.txt',
  'Pipfile',
  'Makefile',
  ...TOOLCHAINS.map(([marker]) => marker),
];

const packageSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.object({ test: z.string().optional() }).default({}),
});

/** A guess at `setup` and `check`, for the user to confirm. */
export async function proposeCommands(repo: string): Promise<Proposal> {
  const files = new Set(await namesIn(repo));
  const proposals = [
    await forNode(repo, files),
    forPython(files),
    TOOLCHAINS.find(([marker]) => files.has(marker))?.[1],
    await forMake(repo),
  ].filter((proposal) => proposal !== undefined);
  // A project in another language often has a package.json only for its tooling.
  return proposals.find(({ check }) => check !== undefined) ?? proposals[0] ?? {};
}

/** For a folder that installs the packages below it: how, and the file that marks such a package. */
export async function workspaceAt(
  folder: string,
): Promise<(Proposal & { manifest: string }) | undefined> {
  const files = new Set(await namesIn(folder));
  const read = (name: string): Promise<string | undefined> =>
    readProjectFile(join(folder, name)).catch(() => undefined);
  if (files.has('pnpm-workspace.yaml') || (await read('package.json'))?.includes('"workspaces"')) {
    return { ...(await forNode(folder, files, { always: true })), manifest: 'package.json' };
  }
  if ((await read('pyproject.toml'))?.includes('[tool.uv.workspace]')) {
    return { setup: 'uv sync --all-packages', check: 'uv run pytest', manifest: 'pyproject.toml' };
  }
  return undefined;
}

/** With `always`, it names the command for tests also if this package has none. */
async function forNode(
  repo: string,
  files: Set<string>,
  { always = false } = {},
): Promise<Proposal | undefined> {
  if (!files.has('package.json')) return undefined;
  const path = join(repo, 'package.json');
  const manifest = await readSettingsFile(path, packageSchema).catch(() => undefined);
  if (!manifest) return undefined;

  const uses = (manager: string, ...locks: string[]): boolean =>
    manifest.packageManager?.startsWith(`${manager}@`) ?? locks.some((lock) => files.has(lock));
  const { test } = manifest.scripts;
  // `npm init` writes a test script that only fails.
  const tested = test !== undefined && !test.includes('no test specified');
  const proposal = (setup: string, check: string): Proposal => ({
    setup,
    check: tested || always ? check : undefined,
  });

  if (uses('pnpm', 'pnpm-lock.yaml', 'pnpm-workspace.yaml')) {
    return proposal('pnpm install', 'pnpm test');
  }
  if (uses('yarn', 'yarn.lock')) return proposal('yarn install', 'yarn test');
  if (uses('bun', 'bun.lock', 'bun.lockb')) return proposal('bun install', 'bun run test');
  if (files.has('package-lock.json') || files.has('npm-shrinkwrap.json')) {
    return proposal('npm ci', 'npm test');
  }
  // Also with no packages, as a task may add the first. A lockfile that setup made would land.
  return proposal('npm install --no-package-lock', 'npm test');
}

const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];

function forPython(files: Set<string>): Proposal | undefined {
  if (files.has('uv.lock')) return { setup: 'uv sync', check: 'uv run pytest' };
  if (files.has('poetry.lock')) return { setup: 'poetry install', check: 'poetry run pytest' };
  if (files.has('pdm.lock')) return { setup: 'pdm sync', check: 'pdm run pytest' };
  if (files.has('Pipfile')) return { setup: 'pipenv install --dev', check: 'pipenv run pytest' };
  const isPackage = files.has('pyproject.toml') || files.has('setup.py');
  if (!isPackage && !files.has('requirements.txt')) return undefined;
  const lists = REQUIREMENTS.filter((name) => files.has(name));
  // Beside a list of requirements, pyproject.toml may only hold the settings of tools.
  const installsItself =
    isPackage && (!files.has('requirements.txt') || files.has('setup.py') || files.has('src'));
  const what = [...lists.map((name) => `-r ${name}`), ...(installsItself ? ['-e .'] : [])].join(
    ' ',
  );
  return {
    // The environment ignores itself, so that it never lands.
    setup: `python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install ${what} pytest`,
    check: '.venv/bin/python -m pytest',
  };
}

async function forMake(repo: string): Promise<Proposal | undefined> {
  const makefile = await readProjectFile(join(repo, 'Makefile')).catch(() => undefined);
  const target = /^(test|check)\s*:(?!:?=)/m.exec(makefile ?? '')?.[1];
  return target === undefined ? undefined : { check: `make ${target}` };
}

const SAMPLE_FOLDER = /(^|\/)(_*fixtures?_*|testdata)\//;
export const isSample = (path: string): boolean => SAMPLE_FOLDER.test(path);
