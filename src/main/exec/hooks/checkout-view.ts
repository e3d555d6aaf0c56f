/**
 * A hook's `$CLAUDE_PROJECT_DIR` is the checkout, so that no agent can edit its script or what that
 * loads. A guard that compares a call's path with the variable would then never match, so it is
 * shown the same place in the checkout. Any other keeps the true path, which it may read, or compare
 * with its working directory.
 */
import { dirname, join, parse, relative, resolve } from 'node:path';
import { holdsPath } from '../../lib/paths';
import type { Hook } from '../../project/hooks';
import type { Roots } from '../../project/rules/paths';
import { namesIn, readStart, statOf } from '../../store/files';
import { PATH_FIELDS } from './claude-call';
import type { HookVerdict } from './verdict';

type Json = Record<string, unknown>;

const VARIABLE = 'CLAUDE_PROJECT_DIR';
const IN_PROJECT = /^\$\{?CLAUDE_PROJECT_DIR(:-[^}]*)?\}?\//;
const IN_HOME = /^(~|\$\{?HOME\}?)\//;
/** What may stand before a script, as `uv run` does. */
const LAUNCHER = /^[\w/-]+[\d.]*$/;
const MAX_SCRIPT_BYTES = 1_000_000;
const MAX_FILES = 50;

/** Whether it uses the variable for more than to find its script. */
async function readsProjectDir(words: string[], project: string, home: string): Promise<boolean> {
  const pathOf = (word: string): string =>
    resolve(IN_HOME.test(word) ? home : project, word.replace(IN_PROJECT, '').replace(IN_HOME, ''));
  for (const [at, word] of words.entries()) {
    if (!word.includes(VARIABLE)) continue;
    const isFirst = words.slice(0, at).every((before) => LAUNCHER.test(before));
    if (!isFirst || !(await isFile(pathOf(word)))) return true;
  }
  // It grows by what each script names beside itself, such as a module that it imports.
  const files = new Set(words.filter((word) => /[./]/.test(word)).map(pathOf));
  for (const file of files) {
    if (!(await isFile(file))) continue;
    const text = await readStart(file, MAX_SCRIPT_BYTES).catch(() => '');
    if (text.includes(VARIABLE)) return true;
    if (text.includes('\0') || files.size > MAX_FILES) continue;
    for (const named of await namedIn(new Set(text.split(/[^\w-]+/)), dirname(file))) {
      files.add(named);
    }
  }
  return false;
}

const isFile = async (path: string): Promise<boolean> =>
  (await statOf(path).catch(() => undefined))?.isFile() === true;

async function namedIn(words: Set<string>, folder: string, depth = 2): Promise<string[]> {
  const names = depth > 0 ? await namesIn(folder).catch(() => []) : [];
  const paths = names.filter((name) => words.has(parse(name).name)).map((n) => join(folder, n));
  const below = await Promise.all(paths.map((path) => namedIn(words, path, depth - 1)));
  return [...paths, ...below.flat()];
}

/** `fields` with its paths turned from one of the folders `from` to the same place in `to`. */
function moved(fields: Json, from: string[], to: string): Json {
  const entries = Object.entries(fields).map(([key, path]) => {
    if (!PATH_FIELDS.includes(key) || typeof path !== 'string') return [key, path];
    const root = from.find((one) => holdsPath(one, resolve(to, path)));
    return [key, root ? join(to, relative(root, resolve(to, path))) : path];
  });
  return Object.fromEntries(entries) as Json;
}

/** Gives `run` the event as this `PreToolUse` hook must see it, and turns its answer back. */
export async function withCheckoutView(
  { command, args, levelsUp = 0 }: Extract<Hook, { type: 'command' }>,
  event: Json,
  { repo, worktree, userHome, folder }: Roots & { folder: string },
  run: (event: Json) => Promise<HookVerdict>,
): Promise<HookVerdict> {
  const given = (event.tool_input ?? {}) as Json;
  // The event's own name for the worktree may lead through a link.
  const cwd = typeof event.cwd === 'string' ? event.cwd : worktree;
  const shown = moved(given, [cwd, worktree], repo);
  const field = PATH_FIELDS.find((key) => shown[key] !== given[key]);
  const words = args ? [command, ...args] : command.replace(/["']/g, '').trim().split(/\s+/);
  const project = join(repo, folder, '../'.repeat(levelsUp));
  if (!field || !(await readsProjectDir(words, project, userHome))) return run(event);

  const { input, ...verdict } = await run({ ...event, cwd: repo, tool_input: shown });
  for (const key of ['blocked', 'ask', 'context'] as const) {
    verdict[key] = verdict[key]?.replaceAll(String(shown[field]), () => String(given[field]));
  }
  return { ...verdict, input: input && moved(input, [cwd, worktree, repo], cwd) };
}
