import { join, posix } from 'node:path';
import { parseScript } from '../../../exec/script/script';
import { mapLimited } from '../../../lib/concurrency';
import { readProjectFile } from '../../../project/files';
import { isSample, LOCKFILES } from '../../../project/manifests/manifest';
import type { Tree } from '../../../git/read/tree';
import { commandsOf, objectOf, parseManifest } from './definition/json-manifest';

const NODE_INSTALL = /^((npm|pnpm|yarn|bun|deno) (-\S+ (\S+ )?)*(ci|install|i)( |$)|yarn( -|$))/;
const PYTHON_INSTALL =
  /^((uv |python[\d.]* -m )?pip[\d.]* install|(uv|poetry|pdm|pipenv) (sync|install))( |$)/;
const OTHER_INSTALL =
  /^(cargo fetch|go mod download|bundle (install|config)|composer install|mix deps\.get|(dart|flutter) pub get)( |$)/;
/** These read none of the project's sources. */
const READS_NOTHING =
  /^(echo|printf|true|:|exit|cd|set|export|mkdir|touch|sleep|tee|corepack|git config|(python[\d.]* -m|uv) venv|(\.|source) \S*activate|(npx )?(husky|lefthook|simple-git-hooks|is-ci|only-allow|patch-package|playwright install))( |$)/;
const READS_ITS_ARGUMENTS = /^(cp|cat|ln|test|\[) /;

const INSTALL_HOOKS = [
  'preinstall',
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
];
/** An install copies these packages, or indexes their sources. */
const BUILDS_SOURCES =
  /"file:|"injected"|"classmap"|"(pre|post)-(install|autoload)-|"type":\s*"path"/;
const MANIFEST =
  /(^|\/)(deno\.jsonc?|composer\.json|pnpm-workspace\.yaml|\.pnpmfile\.cjs|\.(npm|yarn)rc(\.yml)?|bunfig\.toml|Cargo\.toml|go\.(mod|work)|Gemfile|mix\.exs|pubspec\.yaml|pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.toml|Pipfile|\.[a-z-]+-versions?|\.nvmrc)$|\.(gemspec|patch|tgz|whl)$|(^|\/)\.yarn\/|(requirements|constraints).*\.(txt|in)$/;
/** An install compiles these. */
const NATIVE_SOURCE = /\.(c|cc|cpp|h|hpp|pyx|pxd|rs|gyp)$/;

/**
 * All in a commit that what `setup` makes may depend on. Only a setup that is known to do no more
 * than install packages leaves the sources out: any other may build or generate from them.
 */
export async function setupInputs(setup: string, tree: Tree): Promise<string[]> {
  const all = [...tree.files].map(([path, { id }]) => ({ path, line: `${id} ${path}` }));
  const everything = all.map(({ line }) => line);
  const own = readingOf(setup);
  const manifests = own?.installs ? await manifestsIn(tree) : [];
  if (!own || !manifests) return everything;

  const named = [...own.named];
  for (const { hooks } of manifests) {
    const reading = readingOf(hooks.join('\n'));
    if (!reading) return everything;
    named.push(...reading.named);
  }

  const compiles = own.isPython || tree.files.has('binding.gyp');
  const isInput = (path: string): boolean =>
    LOCKFILES.includes(posix.basename(path)) ||
    MANIFEST.test(path) ||
    (compiles && NATIVE_SOURCE.test(path)) ||
    named.some((name) => `/${path}/`.includes(`/${name}/`));
  // An editable install records which packages there are.
  const packages = all.filter(
    ({ path }) => own.isPython && /^(src\/)?[^/]+\/__init__\.py$/.test(path),
  );
  return [
    ...manifests.map(({ path, hooks, rest }) => JSON.stringify([path, hooks, rest])),
    ...packages.map(({ path }) => path),
    ...all.filter(({ path }) => isInput(path)).map(({ line }) => line),
  ];
}

/** Each with the scripts that an install runs, and all but its scripts. None if an install reads sources. */
async function manifestsIn(
  tree: Tree,
): Promise<{ path?: string; hooks: string[]; rest: object }[] | undefined> {
  const paths = [...tree.files.keys()].filter(
    (path) => /(^|\/)(package|composer)\.json$/.test(path) && !isSample(path),
  );
  const texts = await tree.read(paths);
  if (texts.some((text) => BUILDS_SOURCES.test(text))) return undefined;
  return texts.map((text, at) => {
    const { scripts, ...rest } = parseManifest(text) ?? { text };
    const hooks = INSTALL_HOOKS.flatMap((name) => commandsOf(objectOf(scripts)[name]));
    return { path: paths[at], hooks, rest };
  });
}

/** pnpm and Bun link from a store of their own, which is as fast as a copy. */
const COPYABLE_INSTALL =
  /^(npm (-\S+ (\S+ )?)*(ci|install|i)|(corepack )?yarn( install|(?= -|$))|cd|corepack enable)( |$)/;
const COPYABLE_HOOK =
  /^(echo|true|exit|(npx )?(husky|lefthook|simple-git-hooks|is-ci|only-allow|patch-package|playwright install))( |$)/;

/**
 * Whether `setup` does the same in any worktree. Any other command or script of the project's may
 * use the worktree's name or port, as in making a database for it.
 */
export async function installsOnlyPackages(
  setup: string,
  readTree: () => Promise<Tree>,
): Promise<boolean> {
  const hasOnly = (known: RegExp, command: string): boolean =>
    !/[$`<>]/.test(command) &&
    readingOf(command) !== undefined &&
    parseScript(command).parts.every(({ words }) =>
      known.test(words.map(({ value }) => value).join(' ')),
    );
  if (!hasOnly(COPYABLE_INSTALL, setup)) return false;
  const manifests = await manifestsIn(await readTree());
  return manifests?.every(({ hooks }) => hasOnly(COPYABLE_HOOK, hooks.join('\n'))) ?? false;
}

const INSTALLED_MANIFEST = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json$/;
/** Their install scripts fetch or build a program of their own, or print a notice. */
const SELF_CONTAINED =
  /^(esbuild|sharp|fsevents|core-js(-pure)?|es5-ext|protobufjs|unrs-resolver|electron|cypress|puppeteer|workerd|msw|lefthook|simple-git-hooks|@swc\/core|@parcel\/watcher|@tailwindcss\/oxide|@biomejs\/biome|@sentry\/cli)$/;
const BUILDS_ITSELF = /^(node-gyp|node-pre-gyp|prebuild-install)/;

/** Whether a package among the files that setup `made` may have generated code from the sources, as Prisma does. */
export async function dependencyReadsSources(worktree: string, made: string[]): Promise<boolean> {
  const manifests = made.filter((path) => {
    const name = INSTALLED_MANIFEST.exec(path)?.[1];
    return name !== undefined && !SELF_CONTAINED.test(name);
  });
  const reads = await mapLimited(manifests, async (path) => {
    const text = await readProjectFile(join(worktree, path)).catch(() => undefined);
    if (text === undefined) return true;
    const scripts = objectOf(parseManifest(text)?.scripts);
    return ['preinstall', 'install', 'postinstall']
      .flatMap((hook) => commandsOf(scripts[hook]))
      .some((command) => !BUILDS_ITSELF.test(command));
  });
  return reads.includes(true);
}

interface Reading {
  /** Files and folders that it reads by name. */
  named: string[];
  installs: boolean;
  isPython: boolean;
}

/** Undefined if it may read anything. */
function readingOf(command: string): Reading | undefined {
  const { parts, reads, unclear, intricate } = parseScript(command);
  if (unclear || intricate) return undefined;
  const named = [...reads];
  let [installs, isPython] = [false, false];
  for (const { words, transparent } of parts) {
    const [program, ...args] = words;
    if (!program || transparent) continue;
    const line = [posix.basename(program.value), ...args.map(({ value }) => value)].join(' ');
    const before = (at: number): string => args[at - 1]?.value ?? '';
    if (PYTHON_INSTALL.test(line)) {
      const copiesSources = args.some(
        ({ value }, at) =>
          value === '--no-editable' ||
          (/^\.|^[\w-]+\//.test(value) && !/^(-[erc]|--editable|--requirement)$/.test(before(at))),
      );
      if (copiesSources) return undefined;
      named.push(...args.filter((_, at) => /^(-r|-c|--requirement)$/.test(before(at))));
      isPython = true;
    } else if (NODE_INSTALL.test(line) || OTHER_INSTALL.test(line)) {
      installs = true;
    } else if (READS_ITS_ARGUMENTS.test(line)) {
      named.push(...args);
    } else if (!READS_NOTHING.test(line)) {
      return undefined;
    }
  }
  const names = named.map(({ value }) => posix.normalize(value).replace(/^(\.\.\/)+|\/$/g, ''));
  if (
    named.some(({ kind }) => kind !== 'literal') ||
    names.some((name) => /^\.{0,2}$/.test(name))
  ) {
    return undefined;
  }
  return { named: names, installs, isPython };
}
