import { join } from 'node:path';
import { shortRef } from '../../../shared/git/commit';
import { MERGED_REFS } from '../merged-refs';
import { lineIn } from '../paths';
import { branchRef, resolveCommit } from '../refs';
import { gitLines } from '../run';
import type { Repository } from '../repository';
import { unpinnedAmong } from '../safety/pin';
import type { Subject } from './identity';
import { hasLanded, type Commit } from './landed';
import { risk, type Risk } from './risk';

export interface CommitRisks {
  risks: Risk[];
  /** Every commit that the worktree names. */
  named: string[];
  /** Where its branch is. */
  tip?: string;
}

/** More tips than this are not tested for a squash, and count as unmerged. */
const TIPS_TESTED = 25;
const PRIVATE_REFS = ['refs/worktree', 'refs/bisect', 'refs/rewritten'];

export async function inspectCommits(repo: Repository, subject: Subject): Promise<CommitRisks> {
  const { admin, head, branch } = subject;
  const ask = (...args: string[]): Promise<string[]> =>
    gitLines(admin, args, { env: { GIT_DIR: admin } });
  const going = branch && !subject.keepsBranch ? branchRef(branch) : undefined;
  const [tip, logged, privateRefs, previous] = await Promise.all([
    branch && resolveCommit(repo.root, branchRef(branch)),
    ask('rev-list', '--walk-reflogs', '--ignore-missing', 'HEAD', ...(going ? [going] : []), '--'),
    ask('for-each-ref', '--format=%(objectname)', ...PRIVATE_REFS),
    lineIn(join(admin, 'ORIG_HEAD')),
  ]);
  const current = [head, tip, ...privateRefs].filter((id) => id !== undefined);
  const named = [...new Set([...current, ...logged, ...(previous ? [previous] : [])])];

  const lost = await lostCommits(repo, named, going);
  const inUse = historyOf(current, lost);
  // What Kumiki itself has replaced, it also keeps.
  const unpinned = await unpinnedAmong(
    repo,
    [...lost.keys()].filter((id) => !inUse.has(id)),
  );
  for (const id of lost.keys()) if (!inUse.has(id) && !unpinned.has(id)) lost.delete(id);
  const list = (wanted: boolean): string[] =>
    [...lost.values()].filter(({ id }) => inUse.has(id) === wanted).map(commitLine);
  const left = 'only in the reflog, as after an amend, a rebase or a reset.';
  return {
    named,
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
  const holders = await lastingCommits(repo, going);
  const input = [...ids, ...holders.map((id) => `^${id}`), ''].join('\n');
  const format = ['--no-commit-header', '--format=%H%x00%T%x00%P%x00%ct%x00%s'];
  const args = ['rev-list', '--topo-order', '--ignore-missing', ...format, '--stdin'];
  const unheld = new Map<string, Commit>();
  for (const line of await gitLines(repo.root, args, { input })) {
    const [id = '', tree = '', parents = '', time, subject = ''] = line.split('\0');
    unheld.set(id, {
      id,
      tree,
      parents: parents.split(' ').filter(Boolean),
      time: Number(time),
      subject,
    });
  }

  const parents = new Set([...unheld.values()].flatMap((commit) => commit.parents));
  const tips = [...unheld.values()].filter(({ id }) => !parents.has(id));
  const landed: string[] = [];
  for (const { id } of tips.slice(0, TIPS_TESTED)) {
    if (await hasLanded(repo, [...historyOf([id], unheld).values()], holders)) landed.push(id);
  }
  for (const id of historyOf(landed, unheld).keys()) unheld.delete(id);
  return unheld;
}

/** Not `--all`, which counts the trash's pins; nor a symbolic ref, which holds nothing itself. */
async function lastingCommits(repo: Repository, going?: string): Promise<string[]> {
  const format = '--format=%(objectname) %(refname) %(symref)';
  const args = ['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/remotes', MERGED_REFS];
  const refs = (await gitLines(repo.root, args)).map((line) => line.split(' '));
  const lasting = refs.filter(([, name, target]) => name !== going && !target);
  return [...new Set(lasting.map(([id = '']) => id))];
}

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
