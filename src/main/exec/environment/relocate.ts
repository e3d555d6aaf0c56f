import { join, relative } from 'node:path';
import { followLinks, holdsPath } from '../../lib/paths';
import { escapeRegExp } from '../../lib/text';
import type { Roots } from '../../project/rules/paths';
import type { Environment } from './environment';

/** These say where the user's and Kumiki's own files are, wherever that is. */
const FIXED = /^(HOME|SHELL|TMPDIR|KUMIKI_HOME|CLAUDE_CONFIG_DIR)$/;
/** An absolute path among other text, also after an option such as `-I` or a URL's scheme. */
const PATH = /(?<=^|[\s:;,='"(]|:\/{2,3}|(?:^|\s)-[A-Za-z]+)\/(?!\/)[^\s:;,'"()]*/g;

/** The same place in the worktree, if the path lies in the checkout or leads there through links. */
async function relocatePath(path: string, { repo, worktree }: Roots): Promise<string> {
  if (holdsPath(worktree, path)) return path;
  // Part by part, as a link in the checkout, such as `.venv`, may lead out of it again.
  const names = path.split('/');
  for (let count = 2; count <= names.length; count++) {
    const real = await followLinks(names.slice(0, count).join('/'));
    if (!holdsPath(repo, real)) continue;
    const rest = names.slice(count);
    const place = join(real, ...rest);
    if (holdsPath(repo, place)) return join(worktree, relative(repo, place));
  }
  return path;
}

/** The text, with each path into the checkout turned to the worktree. */
export async function relocateText(text: string, roots: Roots): Promise<string> {
  const { repo, worktree } = roots;
  // A path with a space can be told only as a whole entry of a list, or by the checkout's own name.
  const entries = text.split(':').map(async (entry) => {
    const isOnePath = /^\/(?!\/)/.test(entry) && !/[\s;,=]\/|\n/.test(entry);
    const whole = isOnePath ? await relocatePath(entry, roots) : entry;
    if (whole !== entry) return whole;
    const named = entry.replace(rootsPattern(roots), (found) =>
      found === repo ? worktree : found,
    );
    const paths = await Promise.all(
      (named.match(PATH) ?? []).map((path) => relocatePath(path, roots)),
    );
    return named.replace(PATH, (path) => paths.shift() ?? path);
  });
  return (await Promise.all(entries)).join(':');
}

/** The worktree comes first, as it may lie in the checkout. */
function rootsPattern({ repo, worktree }: Roots): RegExp {
  const escaped = [worktree, repo].map(escapeRegExp);
  return new RegExp(
    `(?<=^|[^\\w.]|(?:^|\\s)-[A-Za-z]+)(?:${escaped.join('|')})(?=$|[/;,'")]|\\s(?:$|[-/]))`,
    'g',
  );
}

/** An environment in which nothing points into the checkout, so that no test runs the user's code. */
export async function relocate(env: Environment, roots: Roots): Promise<Environment> {
  // A repository of dotfiles holds all of the user's programs, of which its worktrees have none.
  if (holdsPath(roots.repo, roots.userHome)) return env;
  const entries = Object.entries(env).map(async ([name, value]) => [
    name,
    FIXED.test(name) || !value.includes('/') ? value : await relocateText(value, roots),
  ]);
  return Object.fromEntries(await Promise.all(entries)) as Environment;
}
