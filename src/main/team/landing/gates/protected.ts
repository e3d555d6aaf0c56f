/** What a task may not change at all, and what it may change only with the user's review. */
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { pathMatcher } from '../../../project/rules/paths';
import { type Rules, specificRules } from '../../../project/rules/rules';
import { type ChangedFile, changedFiles } from '../../../git/read/diff';
import { readBlobs } from '../../../git/read/tree';
import { followLinks, holdsPath } from '../../../lib/paths';
import { paragraphs } from '../../../lib/text';
import type { TaskChange } from '../change';
import { type GuardPlaces, guardReasons } from './guards';

export interface Protection extends GuardPlaces {
  /** The user's checkout. */
  root: string;
  rules: Rules;
  userHome?: string;
  /** A commit of the user's that the task merges. What comes from there is not the task's doing. */
  mergeIn?: string;
  /** Where the work was done, beside the team's other worktrees. */
  worktree?: string;
}

const NAMED = 10;

const pathsOf = (files: ChangedFile[]): string[] =>
  files.flatMap(({ path, oldPath, change }) =>
    oldPath && change === 'renamed' ? [oldPath, path] : [path],
  );

/**
 * Resolves to the reasons for a review, if any. A change that a deny rule covers is refused, after
 * `putBack` has undone it: the teammate itself may not write those files.
 */
export async function vetProtected(
  { base, commit, files }: TaskChange,
  protection: Protection,
  putBack?: (source: string, paths: string[]) => Promise<void>,
): Promise<string[]> {
  const { root, mergeIn } = protection;
  const own = mergeIn && new Set(pathsOf(await changedFiles(root, mergeIn, commit)));
  const paths = pathsOf(files).filter((path) => !own || own.has(path));
  const links = files.filter(({ path, isSymlink }) => isSymlink && paths.includes(path));
  await refuseLocalLinks(commit, links, protection);
  const denied = deniedAmong(paths, protection);
  if (denied.length === 0) return guardReasons(paths, protection);

  await putBack?.(
    mergeIn ?? base,
    denied.map(({ path }) => path),
  );
  const list = denied.slice(0, NAMED).map(({ path, rule }) => `${path} (${rule})`);
  if (denied.length > NAMED) list.push(`${denied.length - NAMED} more`);
  throw new KumikiError(
    'refused',
    paragraphs(
      `A deny rule keeps this work from landing, as it changes ${list.join(', ')}.`,
      putBack &&
        'Those changes have been undone. If the task can do without them, complete it again; if not, tell the lead.',
    ),
  );
}

/** An absolute link into a worktree or the checkout works here, and in no clone. */
async function refuseLocalLinks(
  commit: string,
  links: ChangedFile[],
  { root, worktree }: Protection,
): Promise<void> {
  const targets = await readBlobs(
    root,
    links.map(({ path }) => `${commit}:${path}`),
  );
  for (const [at, target] of targets.entries()) {
    if (!isAbsolute(target)) continue;
    const tops = await Promise.all([root, worktree ? dirname(worktree) : root].map(followLinks));
    const real = await followLinks(target);
    if (!tops.some((top) => holdsPath(top, target) || holdsPath(top, real))) continue;
    throw new KumikiError(
      'refused',
      `${links[at]?.path} is a link to ${target}, which no other clone has. Make it a relative link to a file that lands, or delete it, then complete the task again.`,
    );
  }
}

function deniedAmong(
  paths: string[],
  { rules, root, userHome = homedir() }: Protection,
): { path: string; rule: string }[] {
  // A rule with no pattern is about a tool, not about files.
  const deny = ['edit', 'read'].flatMap((tool) => specificRules(rules.deny, tool));
  if (deny.length === 0) return [];
  const roots = { worktree: root, repo: root, userHome };
  const match = pathMatcher(
    { ...rules, deny: deny.map(({ text }) => text) },
    'deny',
    'edit',
    roots,
  );
  return paths.flatMap((path) => {
    const rule = match(join(root, path));
    return rule ? { path, rule } : [];
  });
}
