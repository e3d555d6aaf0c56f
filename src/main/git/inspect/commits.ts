import { join } from 'node:path';
import { shortRef } from '../../../shared/git/commit';
import { MERGED_REFS } from '../merged-refs';
import { lineIn } from '../paths';
import { commitsById, readCommits, type Commit } from '../read/log';
import { branchRef, readRefs, resolveCommit, type Ref } from '../refs';
import { rootRefsInTables } from '../reftable';
import { gitLines } from '../run';
import type { Repository } from '../repository';
import { unpinnedAmong } from '../safety/pin';
import type { Subject } from './identity';
import { hasLanded } from './landed';
import { risk, type Risk } from './risk';

export interface CommitRisks {
  risks: Risk[];
  /** Every commit that the worktree names, but those that Kumiki has replaced. */
  named: string[];
  /** Where its branch is. */
  tip?: string;
}

/** More tips than this are not tested for a squash, and count as unmerged. */
const TIPS_TESTED = 25;
/** Not all refs, as the trash's pins would count. */
const LASTING_REFS = ['refs/heads', 'refs/tags', 'refs/remotes', MERGED_REFS];
const PRIVATE_REFS = ['refs/worktree', 'refs/bisect', 'refs/rewritten'];

export async function inspectCommits(repo: Repository, subject: Subject): Promise<CommitRisks> {
  const { admin, head, branch } = subject;
  const env = { GIT_DIR: admin };
  const going = branch && !subject.keepsBranch ? branchRef(branch) : undefined;
  const reflogs = ['--walk-reflogs', '--ignore-missing', 'HEAD', ...(going ? [going] : []), '--'];
  const [refs, logged, previous] = await Promise.all([
    readRefs(admin, [...LASTING_REFS, ...PRIVATE_REFS], env),
    gitLines(admin, ['rev-list', ...reflogs], { env }),
    origHead(admin),
  ]);
  const tip = branch && refs.find(({ ref }) => ref === branchRef(branch))?.id;
  const privateIds = refs.filter(({ ref }) => isUnder(PRIVATE_REFS, ref)).map(({ id }) => id);
  const current = [head, tip, ...privateIds].filter((id) => id !== undefined);
  const named = [...new Set([...current, ...logged, ...(previous ? [previous] : [])])];

  const lost = await unheldCommits(repo, named, holdersAmong(refs, going));
  const inUse = historyOf(current, lost);
  // What Kumiki itself has replaced, it also keeps.
  const unpinned = await unpinnedAmong(
    repo,
    [...lost.keys()].filter((id) => !inUse.has(id)),
  );
  const replaced = new Set([...lost.keys()].filter((id) => !inUse.has(id) && !unpinned.has(id)));
  for (const id of replaced) lost.delete(id);
  const list = (wanted: boolean): string[] =>
    [...lost.values()].filter(({ id }) => inUse.has(id) === wanted).map(commitLine);
  const left = 'only in the reflog, as after an amend, a rebase or a reset.';
  return {
    named: named.filter((id) => !replaced.has(id)),
    tip,
    risks: [
      ...risk('commits', list(true), [
        'commit is not merged or pushed anywhere.',
        'commits are not merged or pushed anywhere.',
      ]),
      ...risk('old-commits', list(false), [`older commit is ${left}`, `older commits are ${left}`]),
    ],
  };
}

async function origHead(admin: string): Promise<string | undefined> {
  return (await rootRefsInTables(admin)).get('ORIG_HEAD') ?? lineIn(join(admin, 'ORIG_HEAD'));
}

export function commitLine({ id, subject }: Commit): string {
  return `${shortRef(id)} ${subject}`;
}

/** Whether another branch, a tag or a remote holds all of a branch's work, in any form. */
export async function branchHasLanded(repo: Repository, name: string): Promise<boolean> {
  const tip = await resolveCommit(repo.root, branchRef(name));
  return tip !== undefined && (await lostCommits(repo, [tip], branchRef(name))).size === 0;
}

/** The commits behind `ids` whose work no lasting ref holds, newest first. `going` is not lasting. */
export async function lostCommits(
  repo: Repository,
  ids: string[],
  going?: string,
): Promise<Map<string, Commit>> {
  return unheldCommits(repo, ids, holdersAmong(await readRefs(repo.root, LASTING_REFS), going));
}

async function unheldCommits(
  repo: Repository,
  ids: string[],
  holders: string[],
): Promise<Map<string, Commit>> {
  if (ids.every((id) => holders.includes(id))) return new Map();
  const input = [...ids, ...holders.map((id) => `^${id}`), ''].join('\n');
  const args = ['--topo-order', '--ignore-missing', '--stdin'];
  const unheld = commitsById(await readCommits(repo.root, args, { input }));

  const parents = new Set([...unheld.values()].flatMap((commit) => commit.parents));
  const tips = [...unheld.values()].filter(({ id }) => !parents.has(id));
  const landed: string[] = [];
  for (const { id } of tips.slice(0, TIPS_TESTED)) {
    if (await hasLanded(repo, [...historyOf([id], unheld).values()], holders)) landed.push(id);
  }
  for (const id of historyOf(landed, unheld).keys()) unheld.delete(id);
  return unheld;
}

/** A symbolic ref holds nothing itself. */
function holdersAmong(refs: Ref[], going?: string): string[] {
  const lasting = refs.filter(
    ({ ref, target }) => isUnder(LASTING_REFS, ref) && ref !== going && !target,
  );
  return [...new Set(lasting.map(({ id }) => id))];
}

const isUnder = (folders: string[], ref: string): boolean =>
  folders.some((folder) => `${ref}/`.startsWith(`${folder}/`));

/** `starts` and their ancestors, as far as they are among `commits`. */
function historyOf(starts: string[], commits: Map<string, Commit>): Map<string, Commit> {
  const reached = new Set(starts);
  const history = new Map<string, Commit>();
  for (const id of reached) {
    const commit = commits.get(id);
    if (commit) history.set(id, commit);
    for (const parent of commit?.parents ?? []) reached.add(parent);
  }
  return history;
}
