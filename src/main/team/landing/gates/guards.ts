/** The files that decide what agents may do, and what runs outside the sandbox once they are merged. */
import { basename, join, posix, relative } from 'node:path';
import { listSome } from '../../../../shared/format';
import { isObject, jsonIn } from '../../../lib/json';
import { followLinks, holdsPath } from '../../../lib/paths';
import { parseScript } from '../../../exec/script/script';
import { readProjectFile } from '../../../project/files';
import type { CheckoutHooks } from '../../../git/read/hooks';
import { namesIn } from '../../../store/files';

const GUARD_FOLDER = /(^|\/)\.(claude|husky|githooks|git-hooks|lefthook(-local)?)(\/|$)/i;
const GUARD_FILE =
  /^(\.kumiki\.json|\.mcp\.json|\.?lefthook(-local)?\.\w+|\.pre-commit-config\.ya?ml|\.overcommit\.yml|\.(huskyrc|lintstagedrc)(\.\w+)?|(lint-staged|husky)\.config\.\w+|\.?simple-git-hooks\.\w+)$/i;

/** Where hooks are written down, at any depth. */
const HOOK_SOURCES = [
  '.claude/settings.json',
  '.kumiki.json',
  '.husky/*',
  '.githooks/*',
  '*lefthook*.y*ml',
  '.pre-commit-config.y*ml',
];
const INTERPRETER =
  /^(\.|source|(ba|z|da)?sh|node|tsx|ts-node|bunx?|deno|npx|python[\d.]*|uv|ruby|perl|php|pwsh)$/;
const LAUNCHER = /^(npx|bunx|uv)$/;
const DATA = /\.(json|ya?ml|toml)$/;
const NAMED = 10;

export interface GuardPlaces {
  /** Those of the user's checkout are the ones that count. */
  gitHooks: CheckoutHooks;
  claudeHome: string;
}

/** Why a change to these files needs the user's review, if it does. */
export async function guardReasons(paths: string[], places: GuardPlaces): Promise<string[]> {
  const guards = await guardsAmong(paths, places);
  if (guards.length === 0) return [];
  return [`It changes the agents’ settings or a hook: ${listSome(guards, NAMED)}.`];
}

export async function guardsAmong(paths: string[], places: GuardPlaces): Promise<string[]> {
  if (paths.length === 0) return [];
  const { hooks, scripts } = await hookFiles(places);
  return [...new Set(paths)].filter((path) => {
    const whole = `/${path}/`.toLowerCase();
    return (
      GUARD_FOLDER.test(path) ||
      GUARD_FILE.test(basename(path)) ||
      hooks.some((name) => whole.startsWith(name)) ||
      scripts.some((name) => whole.endsWith(name))
    );
  });
}

/**
 * Where hooks are, with links followed, and how the paths end of the scripts that they run in turn.
 * All are in lower case and between slashes.
 */
async function hookFiles({
  gitHooks,
  claudeHome,
}: GuardPlaces): Promise<Record<'hooks' | 'scripts', string[]>> {
  const { root } = gitHooks.repo;
  const [folder, tracked] = await Promise.all([gitHooks.folder(), gitHooks.tracked(HOOK_SOURCES)]);
  const installed = (await namesIn(folder)).filter((name) => !name.endsWith('.sample'));
  const sources = new Set([
    join(claudeHome, 'settings.json'),
    ...['.claude/settings.json', '.claude/settings.local.json', '.kumiki.json', ...tracked].map(
      (name) => join(root, name),
    ),
    ...installed.map((name) => join(folder, name)),
  ]);
  const [hooks, scripts] = [new Set<string>(), new Set<string>()];
  const add = async (path: string): Promise<void> => {
    const real = await followLinks(path);
    if (holdsPath(root, real)) hooks.add(relative(root, real));
  };
  await Promise.all([add(folder), add(join(root, '.claude'))]);
  for (const source of sources) {
    await add(source);
    // One that cannot be read as text is a program, or is missing.
    const text = (await readProjectFile(source).catch(() => undefined)) ?? '';
    for (const script of commandsIn(source, text).flatMap(scriptsRunBy)) {
      const name = script.startsWith(`${root}/`) ? relative(root, script) : script;
      scripts.add(name);
      sources.add(join(root, name));
    }
  }
  const listed = (names: Set<string>): string[] =>
    [...names].map((name) => `/${name.toLowerCase()}/`);
  return { hooks: listed(hooks), scripts: listed(scripts) };
}

function commandsIn(file: string, text: string): string[] {
  if (/\.ya?ml$/.test(file)) {
    return Array.from(text.matchAll(/\b(?:run|entry): *(.+)/g), ([, line = '']) => line);
  }
  if (!file.endsWith('.json')) return /\.([cm]?[jt]s|py|rb|pl|php)$/.test(file) ? [] : [text];
  const settings = jsonIn(text);
  return isObject(settings) ? commandsUnder(settings.hooks) : [];
}

/** Of every event, also one that only Claude Code has. */
function commandsUnder(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const { command, args } = value as { command?: unknown; args?: unknown };
  if (typeof command !== 'string') return Object.values(value).flatMap(commandsUnder);
  const words = Array.isArray(args) ? args.map((word) => JSON.stringify(word)) : [];
  return [[command, ...words].join(' ')];
}

/** The files that a command runs, as opposed to those that it looks at. */
function scriptsRunBy(command: string): string[] {
  return parseScript(command).parts.flatMap(({ words }) => {
    const [program = '', ...args] = words.map(({ value }) => value);
    const operands = args.filter((arg) => !/^(-|run$)/.test(arg) && !INTERPRETER.test(arg));
    // What follows a tool that a launcher starts is only data to that tool.
    const startsTool = LAUNCHER.test(basename(program)) || args.includes('-m');
    const script = INTERPRETER.test(basename(program))
      ? operands
          .slice(0, startsTool ? 1 : undefined)
          .find((arg) => /[./]/.test(arg) && !DATA.test(arg))
      : undefined;
    return [program.includes('/') ? program : '', script ?? '']
      .map((path) => posix.normalize(path.replace(/^.*(\$\w+|[)}`])"?\//s, '')))
      .map((path) => path.replace(/^(\.\.\/)+/, ''))
      .filter((path) => !/^\.*\/?$/.test(path));
  });
}
