/** A team may be started in a sub-folder that is a project of its own, as in a monorepo. */
import { realpath } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { quote } from '../lib/quote';
import { namesIn } from '../store/files';
import { holdsPath } from '../lib/paths';
import { parseRule } from './rules/rules';
import { MANIFESTS } from './manifests/manifest';

const PROJECT_MARKS = new Set([
  '.kumiki.json',
  '.claude',
  '.mcp.json',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'AGENTS.md',
  ...MANIFESTS,
]);

/** The root, as an empty string, and each folder from there down to `folder`. */
export function foldersDownTo(folder = ''): string[] {
  const names = folder.split('/').filter(Boolean);
  return ['', ...names.map((_, at) => names.slice(0, at + 1).join('/'))];
}

/**
 * The nearest folder at or above `path` that has settings, instructions or a manifest, relative to
 * the repository. Undefined if that is the root: to start in `src` is to start in its project.
 */
export async function projectFolder(root: string, path: string): Promise<string | undefined> {
  const real = await realpath(path);
  if (!holdsPath(root, real)) return undefined;
  for (const folder of foldersDownTo(relative(root, real)).slice(1).reverse()) {
    if ((await namesIn(join(root, folder))).some((name) => PROJECT_MARKS.has(name))) return folder;
  }
  return undefined;
}

/** A script that is started in the folder `from`, and runs `command` in the folder `to`. */
export function commandIn(to: string, command: string, from = ''): string {
  const way = posix.relative(`/${from}`, `/${to}`);
  if (!way) return command;
  // A folder above is always there, and this form is short enough to show.
  if (/^[./]+$/.test(way)) return `cd ${way}; ${command}`;
  return `cd ${quote(`./${way}`)} || exit; ${command}`;
}

/** A path rule of `folder`'s settings, as the root's settings would have to say it. */
export function ruleFromRoot(text: string, folder: string): string {
  const { tool = '', specifier } = parseRule(text) ?? {};
  if (!folder || !specifier || !/^(read|edit)$/i.test(tool) || /^[/~]\//.test(specifier)) {
    return text;
  }
  const base = `/${folder.replace(/[\\*?[\]]/g, '\\$&')}`;
  const isAnchored = /^\.{0,2}\//.test(specifier);
  return `${tool}(${posix.join(base, isAnchored ? '' : '**', specifier)})`;
}

/** For the system prompt. */
export function describeFolder(folder: string): string[] {
  if (!folder) return [];
  return [
    `# The team's folder\n\nThe user started this team in ${folder}, a sub-folder of the repository. The goal is about the project there: paths that the user or that folder's instructions name start at ${folder}, and setup and the check run in it. Change files elsewhere only where the work needs it. Your tools and your shell start at the root of the repository, so begin paths with ${folder}/, and cd there for the project's commands.`,
  ];
}
