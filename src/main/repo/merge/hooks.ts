/** A merge runs the user's git hooks and filters outside the sandbox, so they must run no change of an agent's unseen. */
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { listSome } from '../../../shared/format';
import { isFetchedBranch } from '../../../shared/names';
import { readProjectFile } from '../../project/files';
import { changedFiles, pathsBetween } from '../../git/read/diff';
import { CheckoutHooks, hooksFolder, ownFilters } from '../../git/read/hooks';
import { readBlobs } from '../../git/read/tree';
import { jsonIn } from '../../lib/json';
import { namesIn } from '../../store/files';
import { guardsAmong } from '../../team/landing/gates/guards';
import type { UserEnvironment } from '../user-environment';
import type { Merge } from './open';

const RUN_BY_A_MERGE =
  /^(pre-commit|pre-merge-commit|(prepare-)?commit-msg|post-(merge|commit)|pre-push)$/;
const AGENTS_SETTINGS = /(^|\/)(\.claude\/|\.(kumiki|mcp)\.json$)/;
/** It names the server that the merge itself, and each later push, would call. */
const LFS_SETTINGS = '.lfsconfig';
const NAMED = 10;
const manifestSchema = z.object({
  scripts: z.record(z.string(), z.unknown()).default({}),
  'lint-staged': z.unknown().optional(),
});

/**
 * The hooks, their settings, and their and the filters' scripts that a team changed, and the user has not reviewed. Of
 * a host's branch it is every file: a hook may run the tests, and a filter a script of the tree.
 */
export async function unseenHookChanges(
  { home, claudeHome }: UserEnvironment,
  { repo, plan, team }: Merge,
): Promise<string[]> {
  const { root } = repo;
  if (!team && !isFetchedBranch(plan.branch)) return [];
  const [hooks, filters] = await Promise.all([hookTexts(root), ownFilters(root)]);
  const runsCode = hooks !== undefined || filters.length > 0;
  if (team && !runsCode) return [];
  const paths = (await changedFiles(root, plan.base, plan.tree)).map(({ path }) => path);
  if (!team && runsCode) return paths;
  const guards = await guardsAmong(paths, { gitHooks: new CheckoutHooks(repo), claudeHome });
  const ofHooks = guards.filter((path) => !AGENTS_SETTINGS.test(path));
  // A host's branch may bring the first hook, and what was reviewed there does not count here.
  if (!team) return ofHooks;
  const ofFilters = paths.filter(
    (path) => path === LFS_SETTINGS || filters.some((command) => isNamedBy(command, path)),
  );
  const changed = [...new Set([...(hooks === undefined ? [] : ofHooks), ...ofFilters])];
  if (hooks !== undefined && paths.includes('package.json')) {
    const [before, after] = await Promise.all(
      [plan.base, plan.tree].map((tree) => manifestPartsFor(root, tree, hooks)),
    );
    if (!isDeepStrictEqual(before, after)) changed.push('package.json');
  }

  let unseen = changed;
  for (const request of await home.team(team.name).requests.list()) {
    if (unseen.length === 0 || request.type !== 'review' || request.status !== 'approved') continue;
    const { base, commit } = request.payload;
    const [shown, since] = await Promise.all([
      pathsBetween(root, base, commit),
      pathsBetween(root, commit, plan.tree),
    ]);
    unseen = unseen.filter((path) => !shown.includes(path) || since.includes(path));
  }
  return unseen;
}

export async function requireHooksSeen(
  homes: UserEnvironment,
  merge: Merge,
  seen: string[] = [],
): Promise<void> {
  const unseen = (await unseenHookChanges(homes, merge)).filter((path) => !seen.includes(path));
  if (unseen.length === 0) return;
  throw new KumikiError(
    'untrusted',
    `Your git hooks or filters may run the team's changes to ${listSome(unseen, NAMED)} outside the sandbox, so nothing was changed: read those, then trust them (--trust).`,
  );
}

/** Also as a Python module, which `-m` looks for in the checkout first. */
function isNamedBy(command: string, path: string): boolean {
  const word = path.replace(/(\/__(main|init)__)?\.py$/, '');
  const words = command.split(/[\s'";|&()<>=]+/);
  return words.some((one) => [path, word].some((name) => `/${one}`.endsWith(`/${name}`)));
}

/** Undefined if a merge would run none. Husky's stubs run the scripts of their names one folder up. */
async function hookTexts(root: string): Promise<string | undefined> {
  const folder = await hooksFolder(root);
  const names = (await namesIn(folder)).filter((name) => RUN_BY_A_MERGE.test(name));
  if (names.length === 0) return undefined;
  const folders = basename(folder) === '_' ? [folder, dirname(folder)] : [folder];
  const files = folders.flatMap((one) => names.map((name) => join(one, name)));
  // One that cannot be read as text is a program.
  return (await Promise.all(files.map((file) => readProjectFile(file).catch(() => '')))).join('\n');
}

/** What `package.json` gives the hooks to run: the scripts that they name, and those that these do. */
async function manifestPartsFor(root: string, tree: string, hooks: string): Promise<unknown> {
  const [text = ''] = await readBlobs(root, [`${tree}:package.json`]);
  const manifest = manifestSchema.safeParse(jsonIn(text.trim())).data;
  if (!manifest) return {};
  const wordsOf = (value: unknown): string[] => JSON.stringify(value).split(/\\.|[^\w:.-]/);
  const parts: Record<string, unknown> = {};
  const words = new Set(wordsOf(hooks));
  for (const word of words) {
    const named = [word, `pre${word}`, `post${word}`].map((name) => manifest.scripts[name]);
    const found = word === 'lint-staged' ? [...named, manifest[word]] : named;
    if (found.every((one) => one === undefined)) continue;
    parts[word] = found;
    for (const next of wordsOf(found)) words.add(next);
  }
  return parts;
}
